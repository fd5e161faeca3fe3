"""The steps of a build that need no generator: the cache, the failures, the folder and the workflow."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from labkit.errors import InputError
from labkit.teaching._new import filled
from labkit.teaching._wheel import own_wheel
from labkit.teaching.site._links import link_problems
from labkit.teaching.site._offer import Offer
from labkit.teaching.site._publish import put_in_place, refuse_folder
from labkit.teaching.site._runs import Runs

ROOT = Path(__file__).parents[3]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize(
    ("file", "old", "new", "is_kept"),
    [
        ("notebooks/01_dots.ipynb", "count dots", "count spots", True),
        ("notebooks/01_dots.ipynb", "zebra_hidden", "zebra_other", True),
        ("notebooks/hw1_sums.ipynb", "check(total)", "check(total, seed=1)", True),
        ("notebooks/01_dots.ipynb", "A cloud", "The cloud", False),
        ("notebooks/checks/01_dots.py", "[6]", "[7]", False),
        ("notebooks/pictures/square.svg", "9", "8", False),
    ],
)
def test_a_run_is_kept_until_something_that_it_may_read_changes(
    own_course, tmp_path, monkeypatch, file, old, new, is_kept
):
    def files():
        return Offer(own_course, ["1"], quiz_answers=True).files_of("01_dots")

    monkeypatch.setattr("labkit.teaching.site._runs._execute", lambda *_: ([], {}))
    runs = Runs(tmp_path / "runs")
    runs.run("01_dots", files())
    text = (own_course / file).read_text(encoding="utf-8")
    assert old in text
    (own_course / file).write_text(text.replace(old, new), encoding="utf-8")
    assert bool(runs.stored("01_dots", files())) == is_kept

    (tmp_path / "runs/01_dots/run.json").write_text("{")
    assert runs.stored("01_dots", files()) is None


@pytest.mark.slow
def test_each_failing_lesson_is_named_with_its_cell(own_course, notebook, labkit, tmp_path):
    needs_solution = "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
    notebook(own_course / "notebooks/02_raises.ipynb", ["# Title", needs_solution, "f()"])
    notebook(own_course / "notebooks/03_dies.ipynb", ["# Title", "import os; os._exit(1)"])
    status, said = labkit("site", "--course", own_course, "--lessons", "2-3", "--out", tmp_path / "site")
    assert status == 1
    assert 'notebooks/02_raises.ipynb, cell 3 ("f()"): it raises NotImplementedError' in said
    assert 'notebooks/03_dies.ipynb, cell 2 ("import os; os._exit(1)"): the kernel died' in said
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("link", ["09_none.ipynb", "01_dots.ipynb#No-such", "Pictures/square.svg"])
def test_a_dead_link_is_named_before_anything_runs(own_course, notebook, labkit, tmp_path, link):
    notebook(own_course / "notebooks/02_links.ipynb", ["# Title", f"## See\n\n[this]({link})"])
    status, said = labkit("site", "--course", own_course, "--out", tmp_path / "site")
    assert status == 1
    assert said.startswith(f'notebooks/02_links.ipynb, cell 2 ("## See"): the link to {link} leads nowhere')


def test_every_link_of_the_built_pages_is_followed(tmp_path):
    good = '<a href="../b%20c.html#x"></a><a href="#s"></a><a href="https://example.org"></a>'
    bad = '<a href="../b%20c.html#y"></a><a href="/b%20c.html"></a><img src="P.png"><script src="//example.org/a.js"></script>'
    write(tmp_path, {"d/a.html": f'<section id="s">{good}{bad}', "b c.html": '<p id="x">', "d/p.png": ""})
    assert [
        each.removeprefix("d/a.html, section 's': ").partition(". ")[0] for each in link_problems(tmp_path)
    ] == [
        "the link to ../b c.html#y leads to no heading",
        "the link to /b c.html leads to no file",
        "the link to P.png leads to no file",
        "it would load //example.org/a.js from outside",
    ]


def test_a_rebuild_takes_back_what_was_withdrawn_and_nothing_else(tmp_path, own_course):
    out = write(tmp_path / "out", {"CNAME": "mine"})
    refuse_folder(out, own_course)
    put_in_place(write(tmp_path / "first", {"index.html": "1", "exam/a.html": ""}), out)
    write(out, {"slides.pdf": "mine"})
    refuse_folder(out, own_course)
    put_in_place(write(tmp_path / "second", {"index.html": "2"}), out)
    assert sorted(path.name for path in out.iterdir()) == [
        ".labkit-site",
        "CNAME",
        "index.html",
        "slides.pdf",
    ]
    assert (out / "index.html").read_text() == "2"


@pytest.mark.parametrize(
    "name", [".", "..", "notebooks/site", "marking/site", "docs", "website.md", "../papers"]
)
def test_a_folder_with_other_things_is_refused(own_course, name):
    write(own_course, {"../papers/thesis.tex": ""})
    with pytest.raises(InputError):
        refuse_folder((own_course / name).resolve(), own_course)


def test_the_workflow_builds_the_chosen_lessons_from_a_wheel_that_is_there(own_course, labkit):
    assert (
        labkit("site", "--course", own_course, "--workflow", "--lessons", "1, hw1", "--no-quiz-answers")[0]
        == 0
    )
    workflow = yaml.safe_load((own_course / ".github/workflows/site.yml").read_text())
    commands = [step["run"].strip() for step in workflow["jobs"]["build"]["steps"] if "run" in step]
    assert commands[-1] == "labkit site --out build/site --lessons '1, hw1' --no-quiz-answers"
    assert (own_course / commands[-2].split('"')[1].removesuffix("[site]")).is_file()
    assert "is left as it is" in labkit("site", "--course", own_course, "--workflow")[1]


def test_labkits_own_workflow_is_the_same_but_installs_the_checkout():
    install = '-c constraints.txt -e ".[site]"'
    text = filled("site_workflow", PYTHON="3.11", INSTALL=install, BUILD="labkit site --out build/site")
    assert (ROOT / ".github/workflows/site.yml").read_text() == text


@pytest.mark.skipif(os.name == "nt", reason="the workflow's shell is bash")
def test_the_publishing_step_replaces_the_branch_and_keeps_a_custom_domain(tmp_path):
    step = yaml.safe_load((ROOT / ".github/workflows/site.yml").read_text())["jobs"]["publish"]["steps"][-1]
    remote = tmp_path / "remote.git"
    environment = os.environ | {
        "REMOTE": remote.as_uri(),
        "GITHUB_SHA": "abc",
        "GIT_CONFIG_GLOBAL": os.devnull,
    }
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    for name, files in {
        "first": {"CNAME": "", "old.html": ""},
        "second": {"new.html": "", ".nojekyll": ""},
    }.items():
        subprocess.run(
            ["bash", "-ec", step["run"]], cwd=write(tmp_path / name, files), env=environment, check=True
        )
    listed = subprocess.check_output(["git", "ls-tree", "--name-only", "gh-pages"], cwd=remote, text=True)
    assert listed.split() == [".nojekyll", "CNAME", "new.html"]


@pytest.mark.slow
def test_the_manual_comes_with_the_wheel(own_course, tmp_path):
    zipfile.ZipFile(io.BytesIO(own_wheel()[1])).extractall(tmp_path / "installed")
    script = f"""
import json, pathlib, labkit
from labkit.teaching.site import _assets, _manual_pages, _offer
offer = _offer.Offer(pathlib.Path({str(own_course)!r}), [], quiz_answers=True)
pages = _manual_pages.manual_pages(offer, _assets.Assets(pathlib.Path("assets")))
print(json.dumps([labkit.__file__, pages[0].html, [page.name for page in pages[1:]]]))
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    file, contents, names = json.loads(
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    )
    assert Path(file).is_relative_to(tmp_path)
    assert "<h2>Teach it</h2>" in contents
    assert names == [f"manual/{path.stem}" for path in sorted(ROOT.glob("docs/*.md"))]
