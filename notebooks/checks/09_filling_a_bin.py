"""Lesson 09's exercises. The truth is MuJoCo's own masses and distances, or a motion made to order."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import mujoco
import numpy as np
from numpy import ndarray
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import labkit as lk
from labkit.course import Case, Exercise


def lumpy_meshes(rng: np.random.Generator) -> Iterator[Case]:
    """Dented balls, away from the origin, so that some of the tetrahedra are negative."""
    for _ in range(3):
        directions = rng.normal(size=(60, 3))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        ball = lk.binpick.Object("ball", (directions,)).surface()
        vertices = ball.vertices * rng.uniform(0.025, 0.06, (60, 1)) + rng.uniform(0.06, 0.1, 3)
        spec = mujoco.MjSpec()
        mesh = spec.add_mesh(name="lump", uservert=vertices.ravel(), userface=ball.faces.ravel())
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_EXACT
        spec.worldbody.add_body().add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="lump", density=1)
        yield Case({"vertices": vertices, "faces": ball.faces}, spec.compile().body_mass[1])


mesh_volume = Exercise("mesh_volume", lumpy_meshes, tolerance=1e-8)


def triple_products(vertices: ndarray, faces: ndarray) -> ndarray:
    return np.linalg.det(vertices[faces])


@mesh_volume.mistake(
    "You made every tetrahedron positive. Those on the side that faces the origin must subtract."
)
def unsigned(vertices: ndarray, faces: ndarray) -> float:
    return np.abs(triple_products(vertices, faces)).sum() / 6


@mesh_volume.mistake("That is six times too much: the triple product measures the whole slanted box.")
def boxes(vertices: ndarray, faces: ndarray) -> float:
    return triple_products(vertices, faces).sum()


@mesh_volume.mistake("That is twice too much. b × c is a parallelogram, and the base is half of it.")
def pyramids(vertices: ndarray, faces: ndarray) -> float:
    return triple_products(vertices, faces).sum() / 3


@mesh_volume.mistake("The size is right, and the sign is wrong. Keep the order: a · (b × c).")
def inside_out(vertices: ndarray, faces: ndarray) -> float:
    return -triple_products(vertices, faces).sum() / 6


@mesh_volume.mistake("That is the volume of the convex hull, which fills in the dents. Use the faces.")
def of_the_hull(vertices: ndarray, faces: ndarray) -> float:
    return ConvexHull(vertices).volume


def turned_objects(rng: np.random.Generator) -> Iterator[Case]:
    """How far MuJoCo finds the object above a plane says how far it has to come down."""
    objects = lk.binpick.load_objects(names=["milk_carton", "shampoo", "soup_can"])
    for thing in objects.values():
        turn = Rotation.from_euler("zxz", rng.uniform((20, 105, 20), (70, 160, 70)), degrees=True)
        top, gap = rng.uniform((0.03, 0.004), (0.15, 0.012)).round(3).tolist()
        spec = mujoco.MjSpec()
        spec.add_mesh(name="it", uservert=thing.hull.ravel())
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(1, 1, 1), pos=(0, 0, top))
        body = spec.worldbody.add_body(pos=(0, 0, 1), quat=turn.as_quat(scalar_first=True))
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="it")
        scene = lk.Scene(spec.compile())
        above = mujoco.mj_geomDistance(scene.model, scene.data, 0, 1, 2, None)
        inputs = {"p_O": thing.hull.copy(), "R_WO": turn.as_matrix(), "top": top, "gap": gap}
        yield Case(inputs, 1 - above + gap, f"the {thing.name.replace('_', ' ')}")


release_height = Exercise("release_height", turned_objects, tolerance=1e-5)


@release_height.mistake(
    "You allowed half the object's height, as if its origin were its middle. It is at the base."
)
def half_height(p_O: ndarray, R_WO: ndarray, top: float, gap: float) -> float:
    return top + gap + np.ptp(p_O @ R_WO[2]) / 2


@release_height.mistake("You turned the points backwards. With points in rows, it is `p_O @ R_WO.T`.")
def transposed(p_O: ndarray, R_WO: ndarray, top: float, gap: float) -> float:
    return top + gap - (p_O @ R_WO)[:, 2].min()


@release_height.mistake("You found the lowest point before turning the object. Turn it first.")
def unturned(p_O: ndarray, R_WO: ndarray, top: float, gap: float) -> float:
    return top + gap - p_O[:, 2].min()


@release_height.mistake(
    "The lowest point's z is negative, so adding it buries the object. Subtract it."
)
def added(p_O: ndarray, R_WO: ndarray, top: float, gap: float) -> float:
    return top + gap + (p_O @ R_WO[2]).min()


@release_height.mistake(
    "The bounding radius is safe for any turn, but higher than this turn needs. Use the lowest point."
)
def by_radius(p_O: ndarray, R_WO: ndarray, top: float, gap: float) -> float:
    return top + gap + np.linalg.norm(p_O, axis=1).max()


@release_height.mistake("The object just touches the heap. Add the gap.")
def no_gap(p_O: ndarray, R_WO: ndarray, top: float, gap: float) -> float:
    return top - (p_O @ R_WO[2]).min()


def overlapping_spheres(rng: np.random.Generator) -> Iterator[Case]:
    """Bodies of two spheres each, so that ids differ and every overlap follows from the radii."""
    for _ in range(3):
        centres = rng.uniform(0, 0.045, (7, 2, 3))
        centres[-1] += 1  # one body touches nothing
        bodies = "".join(
            "<body><freejoint/>"
            + "".join(f'<geom size=".015" pos="{x} {y} {z}"/>' for x, y, z in pair)
            + "</body>"
            for pair in centres
        )
        scene = lk.Scene.from_xml(f"<mujoco><worldbody>{bodies}</worldbody></mujoco>")
        expected = np.zeros(8)
        for i, j in itertools.permutations(range(7), 2):
            nearest = np.linalg.norm(centres[i][:, None] - centres[j], axis=2).min()
            expected[i + 1] = max(expected[i + 1], 0.03 - nearest)
        contact = scene.data.contact
        inputs = {"dist": contact.dist, "geom": contact.geom, "geom_bodyid": scene.model.geom_bodyid}
        yield Case({name: array.copy() for name, array in inputs.items()} | {"nbody": 8}, expected)


deepest = Exercise("deepest", overlapping_spheres)


def gathered(how: np.ufunc, bodies: ndarray, depths: ndarray, nbody: int) -> ndarray:
    result = np.zeros(nbody)
    how.at(result, bodies, depths[:, None])
    return result


@deepest.mistake("Everything is zero. `dist` is negative in an overlap, so the depth is `-dist`.")
def sign_kept(dist: ndarray, geom: ndarray, geom_bodyid: ndarray, nbody: int) -> ndarray:
    return np.zeros(nbody)


@deepest.mistake("These are the right contacts, but a depth is positive: `-dist`.")
def negative(dist: ndarray, geom: ndarray, geom_bodyid: ndarray, nbody: int) -> ndarray:
    return gathered(np.minimum, geom_bodyid[geom], dist, nbody)


@deepest.mistake("You credit only the first geom of each contact. Both bodies are in it.")
def first_only(dist: ndarray, geom: ndarray, geom_bodyid: ndarray, nbody: int) -> ndarray:
    return gathered(np.maximum, geom_bodyid[geom[:, :1]], -dist, nbody)


@deepest.mistake("You add up a body's contacts. Keep only the deepest.")
def summed(dist: ndarray, geom: ndarray, geom_bodyid: ndarray, nbody: int) -> ndarray:
    return gathered(np.add, geom_bodyid[geom], -dist, nbody)


@deepest.mistake("Each body has kept its last contact, not its deepest. Compare before you overwrite.")
def overwritten(dist: ndarray, geom: ndarray, geom_bodyid: ndarray, nbody: int) -> ndarray:
    result = np.zeros(nbody)
    result[geom_bodyid[geom]] = -dist[:, None]
    return result


@deepest.mistake("`geom` holds geom ids, and a body has several geoms. Look them up in `geom_bodyid`.")
def geoms_as_bodies(dist: ndarray, geom: ndarray, geom_bodyid: ndarray, nbody: int) -> ndarray:
    result = np.zeros(nbody)
    for pair, distance in zip(geom, dist, strict=True):
        for each in pair:
            result[each] = max(result[each], -distance)
    return result


def motions(rng: np.random.Generator) -> Iterator[Case]:
    for period in (0.02, 0.005, 0.03):
        time = np.arange(0, rng.uniform(3, 5), period)
        left = time[-1] - time  # seconds before the end
        late, x = np.clip(1 - left, 0, 1), np.zeros_like(time)
        ramp = np.clip((0.5 - left) / 0.1, 0, 1) * 0.1  # seconds for which a short slide has lasted
        # Each object's path in mm, and whether that counts as at rest.
        paths = [
            (x, True),
            (200 * np.clip(left - 1.02, 0, 1), True),  # fell, and lay still just in time
            (50 * np.sin(np.pi * np.clip(time, 0, 1)), True),  # was knocked early, and rolled back
            (2.9 * time, True),  # creeps within the limit
            (0.4 * np.sin(2 * np.pi * 5 * time), True),  # trembles on the spot
            (2 * np.sin(1.5 * np.pi * late), True),  # sways to either side of where it began
            (19.5 * ramp, True),  # slides within the speed limit
            (20.5 * ramp, False),  # and just past it
            (3.1 * time, False),  # creeps past the limit
            (rng.uniform(3.5, 4.5) * np.sin(np.pi * late), False),  # leans over, and comes back
            (2 * np.clip((0.95 - left) / 0.04, 0, 1), False),  # one quick slip, early in the second
            (1 * (left == 0), False),  # starts to slip in the last frame
            (100 * ramp, False),  # slides off, which breaks both limits
            (50_000 * ramp, False),  # is thrown out, so fast that limits in any unit catch it
        ]
        order = rng.permutation(len(paths))
        along = np.transpose([paths[index][0] for index in order]) / 1000
        directions = rng.choice((-1, 1), (len(paths), 3)) / np.sqrt(3)
        position = rng.uniform(0, 0.2, (len(paths), 3)) + along[..., None] * directions
        speed = np.abs(np.diff(along, axis=0, prepend=along[:1])) / period
        inputs = {"time": time, "position": position, "speed": speed}
        yield Case(inputs, [paths[index][1] for index in order])


at_rest = Exercise("at_rest", motions)


def last_second(time: ndarray, position: ndarray, speed: ndarray) -> tuple[ndarray, ndarray]:
    """The moves since the second began (T, N, 3), and whether each object stayed slow (N,)."""
    last = time >= time[-1] - 1
    return position[last] - position[last][0], speed[last].max(axis=0) <= 0.02


def near(moves: ndarray) -> ndarray:
    return np.linalg.norm(moves, axis=2).max(axis=0) <= 0.003


@at_rest.mistake("You judge the whole recording, so the pour itself fails. Keep only the last second.")
def whole_run(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    return near(position - position[0]) & (speed.max(axis=0) <= 0.02)


@at_rest.mistake(
    "You miss the object that slipped once. Use the highest speed in the second, not the last or the mean."
)
def final_speed(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    return near(last_second(time, position, speed)[0]) & (speed[-1] <= 0.02)


@at_rest.mistake(
    "You miss the object that leaned over and came back. Check the drift in every frame, not just the last."
)
def end_to_end(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    moves, slow = last_second(time, position, speed)
    return near(moves[-1:]) & slow


@at_rest.mistake(
    "You pass the objects that move slowly. Drift is the length of the move, in metres: 0.003 at most."
)
def axis_by_axis(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    moves, slow = last_second(time, position, speed)
    return (np.abs(moves).max(axis=(0, 2)) <= 0.003) & slow


@at_rest.mistake(
    "You fail an object that trembles on the spot. Drift is distance from the start, not distance travelled."
)
def path_length(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    moves, slow = last_second(time, position, speed)
    return (np.linalg.norm(np.diff(moves, axis=0), axis=2).sum(axis=0) <= 0.003) & slow


@at_rest.mistake(
    "You measure drift from the first frame of all. Measure from where the last second begins."
)
def from_the_first_frame(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    return near(position[time >= time[-1] - 1] - position[0]) & last_second(time, position, speed)[1]


@at_rest.mistake("You measure drift from the last frame. Measure from where the last second begins.")
def from_the_last_frame(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    moves, slow = last_second(time, position, speed)
    return near(moves - moves[-1]) & slow


@at_rest.mistake("You pass the objects that slip quickly, but not far. Speed is in m/s: 0.02 at most.")
def drift_only(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    return near(last_second(time, position, speed)[0])


@at_rest.mistake("Your limits are in millimetres. The data are in metres, so they are 0.02 and 0.003.")
def in_millimetres(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    moves, slow = last_second(time, position / 1000, speed / 1000)
    return near(moves) & slow


@at_rest.mistake(
    "You pass an object that keeps either limit. It must keep both, so join them with `&`."
)
def either_limit(time: ndarray, position: ndarray, speed: ndarray) -> ndarray:
    moves, slow = last_second(time, position, speed)
    return near(moves) | slow


#: Furniture, as bars. Each is its two opposite corners, in centimetres. No two bars have one cross-section.
FURNITURE = {
    "a stool": [((0, 0, 8), (12, 5, 9)), ((0, 1, 0), (2, 4, 8)), ((10, 1, 0), (12, 4, 8))],
    "a hammer": [((0, 0, 0), (14, 1, 1)), ((14, -4, -1), (17, 5, 2))],
    "a frame": [
        ((0, 0, 0), (12, 4, 1)),
        ((0, 0, 7), (12, 4, 9)),
        ((0, 1, 1), (1, 3, 7)),
        ((10, 1, 1), (12, 3, 7)),
    ],
}


def sawn(bars: list, rng: np.random.Generator) -> tuple[list[ndarray], list[list[int]]]:
    """Each bar cut into three unequal parts, all turned and shuffled; and the parts that make up each bar."""
    parts = []
    for low, high in np.array(bars) / 100:
        axis = np.argmax(high - low)
        cuts = np.interp(
            [0, *rng.uniform((0.1, 0.55), (0.45, 0.9)), 1], (0, 1), (low[axis], high[axis])
        )
        for ends in itertools.pairwise(cuts):
            spans = [ends if each == axis else (low[each], high[each]) for each in range(3)]
            parts.append(np.array(list(itertools.product(*spans))))
    turn, order = Rotation.random(rng=rng), rng.permutation(len(parts))
    groups = np.argsort(order).reshape(-1, 3)
    return [turn.apply(parts[index]) for index in order], groups.tolist()


def tells_signs(case: Case) -> bool:
    """Whether it also fails a price that adds one of the two hulls, or leaves out the first."""
    parts, most = case.inputs.values()

    def price(sign: int, a: list[int], b: list[int]) -> float:
        return hull_volume(parts, a + b) + sign * hull_volume(parts, a) - hull_volume(parts, b)

    return all(snugness(joined(parts, most, partial(price, sign)), case)[0] < 1 for sign in (0, 1))


def sawn_furniture(rng: np.random.Generator) -> Iterator[Case]:
    """The bars are the best answer, since they add no volume. The stool is cut until every mistake shows."""
    for about, bars in FURNITURE.items():
        while True:
            parts, groups = sawn(bars, rng)
            case = Case(
                {"parts": parts, "most": len(bars)}, groups, f"{about} made of {len(bars)} bars"
            )
            if about != "a stool":
                break
            given = [wrong(parts, len(bars)) for _, wrong in merge_parts.mistakes]
            all_fail = all(snugness(each, case)[0] < 1 for each in given)
            if (
                all_fail
                and len({str(in_order(each)) for each in given}) == len(given)
                and tells_signs(case)
            ):
                break
        yield case


def hull_volume(parts: list[ndarray], group: list[int]) -> float:
    return ConvexHull(np.vstack([parts[index] for index in group])).volume


def in_order(groups: list) -> list[list[int]]:
    return sorted(sorted(int(index) for index in group) for group in groups)


def snugness(result: list, case: Case) -> tuple[float, str]:
    """Full marks up to 5% more volume than the best, and none from 50% more."""
    parts, most = case.inputs.values()
    if any(np.ndim(group) > 1 for group in result):
        return 0, "Each group must hold the indices of its parts, and not their corners."
    groups = in_order(result)
    if sorted(itertools.chain(*groups)) != list(range(len(parts))):
        return 0, "Each part must be in exactly one group."
    if len(groups) > most:
        return 0, f"It has {len(groups)} groups, and may have {most}."
    yours, best = (sum(hull_volume(parts, group) for group in each) for each in (groups, case.expected))
    return (1.5 - yours / best) / 0.45, f"Its hulls hold {yours / best - 1:.0%} more than the parts do."


merge_parts = Exercise("merge_parts", sawn_furniture, score=snugness, canonical=in_order, points=3)


def joined(
    parts: list[ndarray], most: int, price: Callable[[list[int], list[int]], float]
) -> list[list[int]]:
    groups = [[index] for index in range(len(parts))]
    while len(groups) > most:
        a, b = min(itertools.combinations(groups, 2), key=lambda pair: price(*pair))
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    return groups


@merge_parts.mistake(
    "You join the pair whose common hull is smallest. Subtract the two hulls that it replaces."
)
def smallest_hull(parts: list[ndarray], most: int) -> list[list[int]]:
    return joined(parts, most, lambda a, b: hull_volume(parts, a + b))


@merge_parts.mistake(
    "You join the nearest pair, but neighbours can meet at a corner. Go by the volume that their hull adds."
)
def nearest_pair(parts: list[ndarray], most: int) -> list[list[int]]:
    middles = np.mean(parts, axis=1)
    return joined(parts, most, lambda a, b: np.linalg.norm(middles[a].mean(0) - middles[b].mean(0)))


@merge_parts.mistake("You subtract only one of the two hulls. The common hull replaces both.")
def one_hull(parts: list[ndarray], most: int) -> list[list[int]]:
    return joined(parts, most, lambda a, b: hull_volume(parts, a + b) - hull_volume(parts, a))
