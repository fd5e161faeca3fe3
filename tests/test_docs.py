import re
from pathlib import Path

import pytest

import labkit as lk

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "labkit.coverage._sensors.catalog._TYPES", lk.coverage.catalog()
    )  # an example adds to it
    text = page.read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    prose = re.sub(r"```.*?```", "", text, flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page_and_the_library_names_no_other():
    pages = {f"docs/{page.name}" for page in PAGES[1:]}
    manual = PAGES[0].read_text(encoding="utf-8").partition("## Manual")[2]
    assert set(re.findall(r"docs/[\w-]+\.md", manual)) == pages
    for source in ROOT.glob("labkit/**/*.py"):
        assert set(re.findall(r"docs/[\w-]+\.md", source.read_text(encoding="utf-8"))) <= pages, source
