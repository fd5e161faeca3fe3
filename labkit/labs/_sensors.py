"""A control whose value is a whole layout: add a sensor, choose one, move it, aim it, remove it."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import ipywidgets
import traitlets

from labkit.coverage import Frustum, Placement, catalog, load_placements
from labkit.errors import InputError
from labkit.labs._controls import Control, Slider, Sweep
from labkit.labs._panel import _box

MOST_SENSORS = 12
#: An angle is stored in radians to five decimals. Sending that back to its slider would fight a drag.
_ROUNDING = 1e-3


@dataclass(frozen=True)
class Sensors(Control):
    """A tuple of placements. `knobs` has a slider for any of x, y, z, roll, pitch, yaw (degrees) and far."""

    label: str
    value: tuple[Placement, ...]
    _: KW_ONLY
    types: Sequence[str]
    knobs: Mapping[str, Slider]
    #: What the Add button puts in.
    new: Placement
    group: str = ""

    def _checked(self, value: Any) -> tuple[Placement, ...]:
        placements = tuple(load_placements(value))
        if len(placements) > MOST_SENSORS:
            raise InputError(f"This lab takes at most {MOST_SENSORS} sensors, not {len(placements)}.")
        for placement in placements:
            if placement.type not in self.types:
                raise InputError(f"This lab has no {placement.type}. Choose from: {', '.join(self.types)}.")
        return placements

    def _literal(self, value: Any) -> list[dict[str, Any]]:
        return [placement.to_json() for placement in value]

    def _stops(self) -> list[Any]:
        ends = [turned(self.new, name, end) for name, knob in self.knobs.items() for end in knob._stops()]
        return [(), tuple(ends[:MOST_SENSORS]), tuple(self.retyped(self.new, each) for each in self.types)]

    def _sweeps(self, value: Any, count: int) -> list[Sweep]:
        """The first sensor's type and each of its knobs. The other sensors stay."""
        if not value:
            return []
        first, *others = value
        types = {name: (self.retyped(first, name), *others) for name in self.types} | {first.type: value}
        sweeps = [Sweep(f"{self.label} 1: type", types, first.type)]
        for name, knob in self.knobs.items():
            (plain,) = knob._sweeps(readings(first)[name], count)
            layouts = {text: (turned(first, name, stop), *others) for text, stop in plain.values.items()}
            sweeps.append(dataclasses.replace(plain, label=f"{self.label} 1: {knob.label}", values=layouts))
        return sweeps

    def _widget(self, value: Any) -> ipywidgets.ValueWidget:
        return _Editor(self, value)

    def retyped(self, placement: Placement, name: str) -> Placement:
        """Another type at the same place. A lidar that sees all round starts level, the way up that it hangs."""
        view, yaw = catalog()[name].view(), placement.rpy[2]
        if getattr(view, "all_round", False):
            rpy = (math.pi * (not catalog()[name].level), 0.0, yaw)
        else:
            rpy = (0.0, placement.rpy[1] if isinstance(placement.view, Frustum) else self.new.rpy[1], yaw)
        return Placement(name, placement.pos, rpy)


def readings(placement: Placement) -> dict[str, float]:
    """What each slider shows."""
    angles = (math.degrees(math.remainder(angle, math.tau)) for angle in placement.rpy)
    names = ("x", "y", "z", "roll", "pitch", "yaw", "far")
    return dict(zip(names, (*placement.pos, *angles, placement.view.far), strict=True))


def turned(placement: Placement, knob: str, value: float) -> Placement:
    if knob == "far":
        return dataclasses.replace(placement, config={**placement.config, "far": value})
    now = readings(placement) | {knob: value}
    rpy = [round(math.radians(now[angle]), 5) for angle in ("roll", "pitch", "yaw")]
    return dataclasses.replace(placement, pos=[round(now[axis], 6) for axis in "xyz"], rpy=rpy)


class _Editor(ipywidgets.Box, ipywidgets.ValueWidget):
    value = traitlets.Any(())

    def __init__(self, control: Sensors, value: tuple[Placement, ...]) -> None:
        self._control, self._showing = control, False
        self.chosen = ipywidgets.Dropdown(description=control.label)
        prices = [(f"{name} ({catalog()[name].cost:g})", name) for name in control.types]
        self.type = ipywidgets.Dropdown(description="Type", options=prices)
        self.type.tooltip = "Its cost is in brackets"  # ipywidgets 7 has no such argument
        self.add, self.remove = (ipywidgets.Button(description=text) for text in ("Add", "Remove"))
        self.knobs = {name: knob._widget(knob.value) for name, knob in control.knobs.items()}
        columns: dict[str, list[ipywidgets.Widget]] = {}
        for name, knob in control.knobs.items():
            columns.setdefault(knob.group, []).append(self.knobs[name])
            self.knobs[name].observe(lambda change, name=name: self._edit(name, change.new), "value")
        first = [self.chosen, self.type, _box("lk-buttons", self.add, self.remove)]
        super().__init__([_box("lk-column", *column) for column in (first, *columns.values())])
        self.add_class("lk-controls")
        self.type.observe(lambda change: self._edit("type", change.new), "value")
        self.chosen.observe(lambda _: self._show(), "value")
        self.add.on_click(lambda _: self._add())
        self.remove.on_click(lambda _: self._edit("remove", None))
        self.value = value
        self.observe(lambda _: self._show(), "value")
        self._show()

    def _add(self) -> None:
        self.value = (*self.value, self._control.new)
        self.chosen.value = len(self.value) - 1

    def _edit(self, what: str, new: Any) -> None:
        index = self.chosen.value
        if self._showing or index is None:
            return
        old = self.value[index]
        after = (
            ()
            if what == "remove"
            else (self._control.retyped(old, new) if what == "type" else turned(old, what, new),)
        )
        self.value = (*self.value[:index], *after, *self.value[index + 1 :])

    def _show(self) -> None:
        if self._showing:
            return
        self._showing = True
        try:
            index = min(self.chosen.value or 0, len(self.value) - 1)
            options = tuple((f"{number + 1}: {each.type}", number) for number, each in enumerate(self.value))
            if options != self.chosen.options:
                self.chosen.options = options
                self.chosen.value = index if self.value else None
            self.add.disabled = len(self.value) >= MOST_SENSORS
            for widget in (self.chosen, self.type, self.remove, *self.knobs.values()):
                widget.disabled = not self.value
            if self.value:
                self.type.value, now = self.value[index].type, readings(self.value[index])
                for name, slider in self.knobs.items():
                    self._show_reading(slider, self._control.knobs[name], now[name], self.value[index])
        finally:
            self._showing = False

    def _show_reading(self, slider: Any, knob: Slider, value: float, placement: Placement) -> None:
        """A slider grows to hold what is beyond its usual ends, as a Mid-360's far limit is."""
        own_far = (
            catalog()[placement.type].view().far if knob is self._control.knobs.get("far") else knob.high
        )
        notches_below = max(0, math.ceil((knob.low - value) / slider.step - _ROUNDING))
        low = knob.low - notches_below * slider.step
        high = max(knob.high, own_far, value)
        # One change at a time: given a new end and a new value together, a browser may apply them in either order.
        slider.min = min(slider.min, low)
        slider.max = max(slider.max, high)
        if abs(slider.value - value) > _ROUNDING:
            slider.value = value
        slider.min = min(low, slider.value)
        slider.max = max(high, slider.value)
