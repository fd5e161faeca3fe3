"""What labkit's own widgets share. They work with ipywidgets 7, which Colab has, as well as 8."""

from __future__ import annotations

import uuid
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import publish_display_data

from labkit._notebook import in_colab
from labkit._notices import notebook_shell


class Drawn(ipywidgets.Widget):
    """State and messages, which the `render` function of a JavaScript file draws. Put its `view` on the page.

    They are kept apart from that anywidget, which gives its module two seconds to load. A busy page misses that,
    and the anywidget then drops every message from the kernel. A plain widget never does.
    """

    #: The class of its view, from `view_class`.
    _view_class: type[anywidget.AnyWidget]

    def __init__(self, **state: Any) -> None:
        super().__init__(**state)
        self.view = self._view_class(drawn=self)

    def close(self) -> None:
        super().close()
        if hasattr(self, "view"):
            close_all(self.view)


def view_class(python_file: str) -> type[anywidget.AnyWidget]:
    """An anywidget for the .js file with this file's name, whose default export is `{ render }`."""
    own = Path(python_file).with_suffix(".js").read_text(encoding="utf-8")
    shared = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

    class View(anywidget.AnyWidget):
        _esm = own.replace("export default", "const drawing =") + shared
        drawn = traitlets.Instance(Drawn).tag(sync=True, **ipywidgets.widget_serialization)

    return View


def style_beside(python_file: str) -> str:
    """The .css file with this file's name, after the colours that it uses."""
    paths = (Path(__file__).with_name("_theme.css"), Path(python_file).with_suffix(".css"))
    return "".join(path.read_text(encoding="utf-8") for path in paths)


def widget_bundle(widget: ipywidgets.Widget) -> dict[str, Any]:
    """The output that shows a widget."""
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    return {"application/vnd.jupyter.widget-view+json": view}


def close_all(widget: ipywidgets.Widget) -> None:
    """Closing a box leaves its children, and their layouts and styles, registered for ever."""
    parts = [*getattr(widget, "children", ()), *(getattr(widget, name, None) for name in ("layout", "style"))]
    for part in parts:
        if isinstance(part, ipywidgets.Widget):
            close_all(part)
    if isinstance(getattr(widget, "drawn", None), Drawn):
        ipywidgets.Widget.close(widget.drawn)
    widget.close()


class SavedCopy:
    """Plain HTML of a widget's latest state, which a saved notebook keeps, since it cannot keep the widget.

    It is an output of its own, just before the widget's. The live widget hides it, by holding `hiding_style`.
    """

    def __init__(self) -> None:
        self._name = f"lk-saved-{uuid.uuid4().hex[:12]}"
        self._content = ""
        self._is_shown = False
        # Each rule stands alone, so that one which a front end has no use for does no harm.
        self.hiding_style = (
            f".{self._name} {{ display: none }} .jp-OutputArea-child:has(.{self._name}) {{ display: none }} "
            f".output_area:has(.{self._name}) {{ display: none }}"
        )

    def show(self, content: str) -> None:
        """Add it to the running cell. Colab's outputs cannot hide each other, and it keeps widgets by itself."""
        if notebook_shell() is not None and not in_colab():
            self._content = content
            self._is_shown = True
            self._publish(update=False)

    def update(self, content: str) -> None:
        if self._is_shown and content != self._content:
            self._content = content
            self._publish(update=True)

    def _publish(self, *, update: bool) -> None:
        # With no live widget in it, JupyterLab's next output says only "Error displaying widget: model not found".
        next_output = f".jp-OutputArea-child:has(.{self._name}) + .jp-OutputArea-child"
        style = f"{next_output}:not(:has(.lk-live)) {{ display: none }}"
        page = f'<div class="lk-saved-copy {self._name}"><style>{style}</style>{self._content}</div>'
        publish_display_data({"text/html": page}, transient={"display_id": self._name}, update=update)
