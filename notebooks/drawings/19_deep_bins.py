"""Lesson 19's drawings. Lengths are millimetres."""

import numpy as np

from labkit.plots import Drawing


def _bin(d: Drawing, length: float, height: float) -> None:
    d.ground((-25, 0), (length + 25, 0))
    for x in (-3, length + 3):
        d.box((x, height / 2), (6, height), color="ink")


def _shadow_end(eye: np.ndarray, corner: tuple[float, float]) -> tuple[float, float]:
    """Where the ray through a corner meets the floor."""
    return eye[0] + (corner[0] - eye[0]) * eye[1] / (eye[1] - corner[1]), 0


def three_kinds() -> Drawing:
    eye, top = np.array([40.0, 215.0]), 80
    end = _shadow_end(eye, (190, top))
    d = Drawing(height=300)
    _bin(d, 330, 110)
    d.polygon((120, 0), (132, 0), (132, 68), (190, 68), (190, top), end, color="orange", outline=False)
    d.polygon((120, 0), (120, top), (190, top), (190, 68), (132, 68), (132, 0), color="blue")
    d.line(eye, end, color="grey", dashed=True)
    d.line(eye, (60, 0), color="grey", dashed=True)
    d.camera(eye, (150, 40), "camera", side="above right")
    d.label((88, 35), "free", color="green")
    d.label((150, top + 2), "occupied", color="blue", side="above")
    d.label((195, 24), "unseen", color="orange")
    return d


def palm_at_a_wall() -> Drawing:
    a, length, gap = 74.5, 87, 40
    tilt = np.arccos(gap / np.hypot(a, length)) - np.arctan2(length, a)
    across = np.array([np.cos(tilt), np.sin(tilt)])
    back = np.array([-np.sin(tilt), np.cos(tilt)])
    tip = np.array([0.0, 12.0])
    face = tip + length * back
    corner = face + a * across

    d = Drawing(height=340)
    d.ground((-130, 0), (gap + 30, 0))
    d.box((gap + 3, 80), (6, 160), color="ink")
    d.polygon(
        face - a * across, corner, corner + 36 * back, face - a * across + 36 * back, color="blue"
    )
    d.label(face + 18 * back - 40 * across, "palm", color="blue")
    for side in (-1, 1):
        d.line(tip + side * 24 * across, face + side * 24 * across, color="orange", bold=True)
    d.line(tip, face, color="grey", dashed=True)
    d.line(tip, tip + np.array([0, 75]), color="grey", dashed=True)
    d.angle(tip + np.array([0, 75]), tip, face, r"$\theta$", radius=95)
    d.dimension(tip - 24 * across, face - 24 * across, r"$\ell$", offset=22)
    d.dimension(face + 36 * back, corner + 36 * back, "$a$", offset=14)
    d.dimension((0, 0), (gap, 0), "$g$", offset=-22, color="red")
    d.dot(tip)
    d.dot(corner, color="red")
    return d


def pad_forces() -> Drawing:
    d = Drawing(height=240)
    d.box((0, 0), (60, 44), color="green")
    for side, name in ((-1, "left"), (1, "right")):
        d.box((side * 36, 18), (12, 70), color="orange")
        d.arrow((side * 30, 0), (side * 95, -22), label=f"$f_{{{name}}}$", color="blue", bold=True)
    d.arrow((0, 0), (0, -44), color="red", bold=True)
    d.label((3, -36), "their sum", color="red", side="right")
    d.dimension((42, 30), (95, 30), "squeeze $F$")
    return d


def second_view() -> Drawing:
    first, top = np.array([40.0, 215.0]), 80
    end = np.array(_shadow_end(first, (190, top)))
    point = (np.array([190, top]) + end) / 2
    d = Drawing(height=300)
    _bin(d, 330, 110)
    d.polygon((190, 0), (190, top), end, color="orange", outline=False)
    d.box((155, top / 2), (70, top), color="blue")
    d.dots(np.linspace((190, top), end, 9)[1:-1], color="orange")
    d.label(end + np.array([0, 22]), "frontier", color="orange", side="right")
    d.camera(first, (150, 40), "first view", color="grey", side="above right")
    for eye, colour, name in (((290, 215), "green", "sees it"), ((-15, 150), "red", "does not")):
        d.line(point, eye, color=colour, dashed=True)
        d.camera(eye, point, name, color=colour, side="left" if colour == "red" else "right")
    return d
