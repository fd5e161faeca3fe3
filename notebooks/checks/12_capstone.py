"""Lesson 12's exercises. The truth is the simulator's ids, its collisions, and whether a load really slides."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

import labkit as lk
from labkit.course import Case, Exercise
from labkit.policies import grips
from labkit.touch import Touch


def offers(rng: np.random.Generator) -> Iterator[Case]:
    """The right place is only just good enough. Others are nearer along one axis, or just too poor."""
    places = {
        "best": ((0, 0, 1.4), 0),
        "right": ((0.35, 0.35, 0.8), 0.019),
        "lowest good": ((0.8, 0.5, 0.6), 0.005),
        "good, and least in x and y": ((0, 0, 1.05), 0.01),
        "good, and least along its longest axis": ((0.65, 0.65, 0.65), 0.002),
        "nearest": ((0, 0.5, 0.3), 0.4),
        "just too poor": ((0.2, 0, 0.8), 0.021),
    }
    eyes, losses = (np.array(column) for column in zip(*places.values(), strict=True))
    order = rng.permutation(len(places))
    for shift in range(len(places)):  # so that the answer is in every row once
        rows = np.roll(order, shift)
        signs = np.column_stack([rng.choice((-1, 1), (len(eyes), 2)), np.ones(len(eyes))])
        moved = (signs * (eyes + rng.uniform(0, 0.03, eyes.shape))).round(2)
        coverage = round(rng.uniform(0.7, 0.9), 3) - losses
        yield Case({"eyes": moved[rows], "coverage": coverage[rows]}, moved[1])


place = Exercise("place", offers)


def good_ones(eyes: ndarray, coverage: ndarray, slack: float = 0.02) -> ndarray:
    return eyes[coverage >= coverage.max() - slack]


def nearest(eyes: ndarray) -> ndarray:
    return eyes[np.linalg.norm(eyes, axis=1).argmin()]


@place.mistake(
    "This is the place with the most coverage, which is far away and noisy. Take the nearest good one."
)
def most_coverage(eyes: ndarray, coverage: ndarray) -> ndarray:
    return eyes[coverage.argmax()]


@place.mistake("This is the nearest place of all, and it sees little. Keep only the good ones first.")
def nearest_of_all(eyes: ndarray, coverage: ndarray) -> ndarray:
    return nearest(eyes)


@place.mistake(
    "This is the lowest good place, but it is far to one side. Use the whole distance, along `axis=1`."
)
def lowest(eyes: ndarray, coverage: ndarray) -> ndarray:
    good = good_ones(eyes, coverage)
    return good[good[:, 2].argmin()]


@place.mistake("You allow too much loss of coverage. It is a share from 0 to 1, and the slack is 0.02.")
def much_slack(eyes: ndarray, coverage: ndarray) -> ndarray:
    return nearest(good_ones(eyes, coverage, 0.2))


@place.mistake(
    "Your distances are those of the good places, but you look the index up in `eyes`. Look it up in `good`."
)
def renumbered(eyes: ndarray, coverage: ndarray) -> ndarray:
    return eyes[np.linalg.norm(good_ones(eyes, coverage), axis=1).argmin()]


@place.mistake("Your distances are those of all the places. Measure only those in `good`.")
def all_distances(eyes: ndarray, coverage: ndarray) -> ndarray:
    return good_ones(eyes, coverage)[np.linalg.norm(eyes, axis=1).argmin()]


def bins(rng: np.random.Generator) -> Iterator[Case]:
    """A block in a bin and a plank across its rim. A few points of each thing, with up to 3 mm of noise."""
    for _ in range(2):
        size = rng.uniform((0.3, 0.14, 0.05), (0.45, 0.2, 0.09)).round(2)
        x, y, z = size / 2
        parts = {
            "floor": (0, 0, -0.005, 0.5, 0.5, 0.005),
            "east": (x + 0.005, 0, z, 0.005, y, z),
            "west": (-x - 0.005, 0, z, 0.005, y, z),
            "north": (0, y + 0.005, z, x, 0.005, z),
            "south": (0, -y - 0.005, z, x, 0.005, z),
            "block": (x - 0.04, -0.02, 0.01, 0.02, 0.02, 0.01),
            "plank": (-0.05, y + 0.01, 2 * z + 0.01, 0.02, 0.01, 0.01),
        }
        geoms = (
            f'<geom name="{name}" type="box" pos="{b[0]} {b[1]} {b[2]}" size="{b[3]} {b[4]} {b[5]}"/>'
            for name, b in parts.items()
        )
        scene = lk.Scene.from_xml(f"<mujoco><worldbody>{''.join(geoms)}</worldbody></mujoco>")
        frame = lk.capture(
            scene, lk.Camera.look_at((0, 0, 0.5), (0, 0, 0), fovy_deg=50, width=200), backend="rays"
        )
        points, truth = [], []
        for name in parts:
            is_object = name in ("block", "plank")
            seen = frame.points(
                frame.mask(geom=name) & ((frame.normals[..., 2] > 0.9) | (not is_object))
            )
            points.append(rng.choice(seen, 60 if name == "floor" else 30))
            truth += [is_object] * len(points[-1])
        cloud = np.vstack(points)
        yield Case(
            {"points": cloud + rng.uniform(-0.003, 0.003, cloud.shape), "size": size}, np.array(truth)
        )


def at_the_margins(rng: np.random.Generator) -> Case:
    """Points 3.9 mm and 4.1 mm from the floor, from each wall and from the rim."""
    size = rng.uniform((0.3, 0.14, 0.05), (0.45, 0.2, 0.09)).round(2)
    x, y, z = size / 2
    points = [
        [
            (0, 0, gap),
            (x - gap, 0, z),
            (gap - x, 0, z),
            (0, y - gap, z),
            (0, gap - y, z),
            (x + 0.005, y + 0.005, 2 * z + gap),
        ]
        for gap in (0.0039, 0.0041)
    ]
    about = "six points 3.9 mm from the floor, the walls and the rim, and then six at 4.1 mm"
    return Case({"points": np.vstack(points), "size": size}, np.repeat([False, True], 6), about)


on_objects = Exercise("on_objects", lambda rng: [*bins(rng), at_the_margins(rng)])


def cropped(xy: ndarray, z: ndarray, half: ndarray, rim: float, margin: float = 0.004) -> ndarray:
    return ((xy < half - margin).all(axis=1) & (z > margin)) | (z > rim + margin)


for crop, message in (
    (
        lambda p, s: cropped(abs(p[:, :2]), p[:, 2], s[:2] / 2, s[2], 0),
        "With no margin, noise lets in half of the floor and the walls. Keep 4 mm away from each.",
    ),
    (
        lambda p, s: cropped(abs(p[:, :2]), p[:, 2], s[:2] / 2, s[2], 4),
        "You keep no point at all. The points are in metres, so the margin is 0.004.",
    ),
    (
        lambda p, s: cropped(abs(p[:, :2]), p[:, 2], s[:2], s[2]),
        "The walls are still there. Crop x and y too, at *half* of `size`: the origin is the bin's middle.",
    ),
    (
        lambda p, s: cropped(p[:, :2], p[:, 2], s[:2] / 2, s[2]),
        "The walls at −x and −y are still there. Compare the absolute values.",
    ),
    (
        lambda p, s: cropped(abs(p[:, :2]), p[:, 2], s[:2] / 2, np.inf),
        "You lose what sticks out over a wall. Also keep everything over 4 mm above the rim.",
    ),
    (
        lambda p, s: ~cropped(abs(p[:, :2]), p[:, 2], s[:2] / 2, s[2]),
        "True and False are swapped. True means that a point is on an object.",
    ),
):
    on_objects.mistake(message)(crop)


def hands(rng: np.random.Generator) -> Iterator[Case]:
    """One point in each telling place about a turned and tilted hand, and the object between its fingers."""
    X_WG = lk.robot.pointing_down(rng.uniform((0.1, 0.1, 0.1), (0.2, 0.2, 0.2)), rng.uniform(0.6, 1))
    X_WG[:3, :3] = X_WG[:3, :3] @ Rotation.from_rotvec(rng.uniform(0.3, 0.4, 3)).as_matrix()
    opening = round(rng.uniform(0.05, 0.07), 3)
    finger = opening / 2 + 0.007
    places = [
        ((0, 0, 0), True, "an object between the fingers, and nothing else"),
        ((finger, 0, 0.008), False, "a point inside the finger at +x"),
        ((-finger, 0.004, 0), False, "a point inside the finger at −x"),
        ((finger, 0, -0.05), False, "a point that a finger would pass through on its way in"),
        ((finger, 0, 0.03), True, "a point beyond a fingertip"),
        ((finger, -0.03, 0), True, "a point beside a finger"),
        ((finger + 0.02, 0, 0), True, "a point outside the fingers"),
        ((0.01, 0, -0.09), False, "a tall object that the palm would hit"),
        ((0, 0, -0.5), False, "a point that the palm would pass through on its way in"),
    ]
    # A point on each face of each box, and the direction that leads out of the box there.
    faces = {
        "a finger's inner face": ((opening / 2, 0, 0), (-1, 0, 0)),
        "a finger's outer face": ((opening / 2 + 0.014, 0, 0), (1, 0, 0)),
        "a finger's side": ((finger, 0.01, 0), (0, 1, 0)),
        "a fingertip": ((finger, 0, 0.015), (0, 0, 1)),
        "the palm's end": ((0.0745, 0, -0.09), (1, 0, 0)),
        "the palm's side": ((0, 0.018, -0.09), (0, 1, 0)),
        "the palm's face": ((0, 0, -0.072), (0, 0, 1)),
    }
    for (name, (p_G, outward)), mirror, step in itertools.product(faces.items(), (1, -1), (1, -1)):
        moved = (p_G + 0.0002 * step * np.array(outward)) * (mirror, mirror, 1)
        places.append((moved, step > 0, f"a point just {'outside' if step > 0 else 'inside'} {name}"))
    for p_G, clear, about in places:
        points = rng.permutation(lk.geometry.transform(X_WG, [(0.01, 0, 0), (-0.01, 0, 0), p_G]))
        yield Case({"X_WG": X_WG, "opening": opening, "points": points}, clear, about)

    # Without these two, a wrong frame and `.all()` would both say True every time, and could not be told apart.
    in_a_finger = np.array([(finger, 0, 0)])
    inputs = {"X_WG": X_WG, "opening": opening}
    yield Case(
        inputs | {"points": lk.geometry.transform(X_WG, in_a_finger)}, False, "one point, in a finger"
    )
    X_WG = lk.robot.pointing_down((0.5, 0, 0.1), 2)
    far_off = lk.geometry.transform(lk.geometry.invert(X_WG), in_a_finger)
    yield Case(inputs | {"X_WG": X_WG, "points": far_off}, True, "one point, far from the hand")


is_clear = Exercise("is_clear", hands)


def misses(
    p_G: ndarray,
    inner: float,
    *,
    signs: str = "",
    near: float = -np.inf,
    palm: tuple[float, float] = (0.0745, 0.018),
) -> bool:
    x, y, z = p_G.T
    x, y = x if "x" in signs else abs(x), y if "y" in signs else abs(y)
    fingers = (x > inner) & (x < inner + 0.014) & (y < 0.01) & (z < 0.015) & (z > near)
    return not (fingers | ((x < palm[0]) & (y < palm[1]) & (z < -0.072))).any()


for wrong, message in (
    (lambda p, o: misses(p, o / 2, signs="x"), "You test only the finger at +x. Use |x|."),
    (
        lambda p, o: misses(p, o / 2, signs="y"),
        "A point far away on the −y side blocks your hand. Use |y|.",
    ),
    (lambda p, o: misses(p, o), "Your fingers are twice too far apart. Each is at half the opening."),
    (lambda p, o: misses(p, o / 2, palm=(0, 0)), "You test the fingers, but not the palm."),
    (
        lambda p, o: misses(p, o / 2, palm=(np.inf, np.inf)),
        "Your palm has no edges, so it hits everything at its height. Limit it in x and y too.",
    ),
    (
        lambda p, o: any(misses(each[None], o / 2) for each in p),
        "You call the hand blocked only if *all* the points are in its way. One is enough: use `.any()`.",
    ),
    (
        lambda p, o: misses(p, o / 2, near=-0.015),
        "You test only where the pads end up. The fingers come in from −z, so there is no lower limit on z.",
    ),
    (
        lambda p, o: not misses(p, o / 2),
        "True and False are swapped. Return True if *no* point is in the way.",
    ),
):

    @is_clear.mistake(message)
    def in_the_hands_frame(
        X_WG: ndarray, opening: float, points: ndarray, wrong: object = wrong
    ) -> bool:
        return wrong(lk.geometry.transform(lk.geometry.invert(X_WG), points), opening)


@is_clear.mistake("`X_WG` takes points from G to the world. Take the points into G with its *inverse*.")
def not_inverted(X_WG: ndarray, opening: float, points: ndarray) -> bool:
    return misses(lk.geometry.transform(X_WG, points), opening / 2)


def vices(rng: np.random.Generator) -> Iterator[Case]:
    """The vice loads both pads alike, so the later cases join unlike readings, or scale them to lie near a limit."""
    tried = list(grips(rng))
    for grip in tried:
        yield Case({"left": grip.left, "right": grip.right}, bool(grip.holds), grip.about)
    held = next(grip for grip in tried if grip.holds)
    slid = next(grip for grip in tried if not grip.holds and loads(grip.left, grip.right).min() > 2)
    yield Case({"left": slid.left, "right": held.right}, True, "only the left pad slipping")
    yield Case({"left": held.left, "right": slid.right}, True, "only the right pad slipping")
    # Each pad's normal force in newtons, and its shear ratio.
    for left, right, holds in (
        ((2.05, 0.2), (2.05, 0.2), True),
        ((1.95, 0.5), (10, 0.2), False),
        ((10, 0.2), (1.95, 0.5), False),
        ((10, 0.955), (10, 0.955), False),
        ((10, 0.945), (10, 1), True),
        ((10, 1), (10, 0.945), True),
    ):
        pads = {"left": scaled(held.left, *left), "right": scaled(held.right, *right)}
        about = "pads at {} N with a shear ratio of {}, and at {} N with {}".format(*left, *right)
        yield Case(pads, holds, about)


def scaled(pad: Touch, force: float, ratio: float) -> Touch:
    normal = force * pad["normal"] / pad["normal"].sum()
    shares = np.array([1, 0.6 * ratio, 0.8 * ratio, 0, 0, 0])
    return dataclasses.replace(pad, values=shares[:, None, None] * normal)


is_secure = Exercise("is_secure", vices)


def loads(*pads: Touch) -> ndarray:
    return np.array([pad.net_force[2] for pad in pads])


def sliding(*pads: Touch) -> bool:
    return all(pad.shear_ratio > 0.95 for pad in pads)


for judge, message in (
    (
        lambda *pads: loads(*pads).min() > 2,
        "A sliding load still presses on both pads. Test the shear ratios too.",
    ),
    (
        lambda *pads: not sliding(*pads),
        "An empty hand is not slipping, and holds nothing. Test the normal forces too.",
    ),
    (
        lambda *pads: loads(*pads).max() > 2 and not sliding(*pads),
        "One pad pressing is a push, not a grasp. *Each* pad must have over 2 N.",
    ),
    (
        lambda *pads: loads(*pads).sum() > 2 and not sliding(*pads),
        "You added the pads' forces. Test each pad by itself.",
    ),
    (
        lambda *pads: loads(*pads).min() > 0 and not sliding(*pads),
        "A pad that barely touches holds nothing. Ask for over 2 N.",
    ),
    (
        lambda *pads: min(np.linalg.norm(pad.net_force) for pad in pads) > 2 and not sliding(*pads),
        "The whole force includes the shear. The normal force is only its z component.",
    ),
    (
        lambda *pads: loads(*pads).min() > 2 and not any(map(sliding, pads)),
        "You give up when one pad slips, as it may while the object settles. Give up only if *both* do.",
    ),
    (
        lambda *pads: loads(*pads).min() > 2 and sliding(*pads),
        "Your slip test is the wrong way round. A *high* shear ratio means that friction is used up.",
    ),
):
    is_secure.mistake(message)(judge)


def block(half: ndarray, height: float, is_round: bool) -> tuple[ndarray, ndarray]:
    """Points 2 mm apart on the top and the sides of a box or a standing can, and their normals."""
    x, y = (np.linspace(-each, each, round(each / 0.001) + 1) for each in half)
    top = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    if is_round:
        top = top[np.linalg.norm(top, axis=1) <= half[0]]
        angles = np.arange(0, 2 * np.pi, 0.002 / half[0])
        outward = np.column_stack([np.cos(angles), np.sin(angles)])
        outline = half[0] * outward
    else:
        edge, axis = np.nonzero(np.isclose(np.abs(top), half))
        outline = top[edge]
        outward = np.sign(outline) * np.eye(2)[axis]
    levels = np.arange(height, 0, -0.002)
    points = [np.insert(top, 2, height, axis=1), *(np.insert(outline, 2, z, axis=1) for z in levels)]
    normals = [np.tile((0, 0, 1), (len(top), 1)), *[np.insert(outward, 2, 0, axis=1)] * len(levels)]
    return np.vstack(points), np.vstack(normals)


def seen_from_above(rng: np.random.Generator) -> Iterator[Case]:
    """Boxes and cans that stand apart. The camera is given their tops, with noise, and the truth is all of them."""
    for round_ones in ((False, True), (True, False, False)):
        points, normals = [], []
        for slot, is_round in enumerate(round_ones):
            half = rng.uniform(0.018, 0.032, 2)
            p_O, n_O = block(half[[0, 0]] if is_round else half, rng.uniform(0.025, 0.06), is_round)
            R_WO = lk.geometry.rotation_z(rng.uniform(0, np.pi))
            points.append(p_O @ R_WO.T + (0.12 * (slot - 1), rng.uniform(-0.02, 0.02), 0))
            normals.append(n_O @ R_WO.T)
        p_W, n_W = np.vstack(points), np.vstack(normals)
        tops = lk.perception.voxel_thin(p_W[n_W[:, 2] == 1], 0.003)
        tops[:, 2] += rng.normal(0, 0.0008, len(tops))
        yield Case({"points": tops, "eye": np.array([0, 0, 0.8])}, (p_W, n_W))


def matched(p: ndarray, n: ndarray, to_p: ndarray, to_n: ndarray) -> ndarray:
    """Which of the points `p` have one of `to_p` within 6 mm, whose normal is within about 30° of theirs."""
    weight = 0.006 / (2 * np.sin(np.radians(15)))  # so that 30° between normals counts as 6 mm
    tree = KDTree(np.hstack([to_p, weight * to_n]))
    distance, _ = tree.query(np.hstack([p, weight * n]), distance_upper_bound=0.0075)
    return np.isfinite(distance)


def completeness(result: ndarray, case: Case) -> tuple[float, str]:
    """Precision and recall, against the true surfaces. Only the upper 20 mm of a side has to be found."""
    p, n = (np.asarray(each, float) for each in result)
    if (
        p.shape != n.shape
        or p.shape[1:] != (3,)
        or not np.allclose(np.linalg.norm(n, axis=1), 1, atol=0.01)
    ):
        return 0, "Return points (M, 3), and as many normals of length 1."
    true_p, true_n = case.expected
    is_top = true_n[:, 2] == 1
    _, above = KDTree(true_p[is_top, :2]).query(true_p[:, :2])
    is_upper_side = ~is_top & (true_p[is_top][above, 2] - true_p[:, 2] < 0.02)
    found = matched(true_p, true_n, p, n)
    sides, tops = found[is_upper_side].mean(), found[is_top].mean()
    right = matched(p, n, true_p, true_n).mean()
    reason = (
        f"You find {sides:.0%} of the sides and {tops:.0%} of the tops, and {right:.0%} of your points are "
        "right in place and normal. Each must reach 80%."
    )
    return min(sides, tops, right) / 0.8, reason


def traits(result: ndarray) -> tuple[bool, bool, bool]:
    """Whether a result has sides, whether its tops face up, and whether its sides face out.

    No two methods give the same points, so a known mistake is recognised by these alone.
    """
    p, n = (np.asarray(each, float) for each in result)
    is_side = np.abs(n[:, 2]) < 0.5
    has_sides, tops_face_up = is_side.mean() > 0.1, np.mean(n[~is_side, 2] > 0) > 0.8
    if not has_sides:
        return False, tops_face_up, False
    some_p, some_n = p[is_side][::5, :2], n[is_side][::5, :2]
    is_near = cdist(some_p, p[:, :2]) < 0.02
    outward = some_p - is_near @ p[:, :2] / is_near.sum(axis=1, keepdims=True)
    return True, tops_face_up, np.mean(np.sum(outward * some_n, axis=1) > 0) > 0.75


surfaces = Exercise("surfaces", seen_from_above, score=completeness, canonical=traits, points=3)


@surfaces.mistake(
    "Hardly any of your normals point sideways. Add points under each outline, with normals that do."
)
def tops_only(points: ndarray, eye: ndarray) -> tuple[ndarray, ndarray]:
    return points, lk.perception.estimate_normals(points, eye)


@surfaces.mistake(
    "Many of your sides' normals point into the object. A hidden side faces away from its object, not `eye`."
)
def sides_inward(points: ndarray, eye: ndarray) -> tuple[ndarray, ndarray]:
    p, n = lk.binpick.Pipeline().surfaces(points, eye)
    return p, n * (-1, -1, 1)


@surfaces.mistake(
    "Your normals point into the objects, on the tops and on the sides. Reverse them all."
)
def all_inward(points: ndarray, eye: ndarray) -> tuple[ndarray, ndarray]:
    p, n = lk.binpick.Pipeline().surfaces(points, eye)
    return p, -n
