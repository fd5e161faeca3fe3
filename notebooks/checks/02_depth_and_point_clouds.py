"""Lesson 02's exercises. The truth is what rays hit on the bench."""

from __future__ import annotations

from collections.abc import Iterator

import mujoco
import numpy as np
from numpy import ndarray
from scipy import ndimage

import labkit as lk
from labkit.course import Case, Exercise

GEOM = int(mujoco.mjtObj.mjOBJ_GEOM)


def frames(rng: np.random.Generator, *, sky: bool) -> Iterator[lk.Frame]:
    """Through cameras that are tilted, rolled and off centre, so that no mistake can hide."""
    scene = lk.Scene.load("pick_place")
    for _ in range(3):
        eye = (
            rng.uniform((1.0, 0.2, 0.35), (1.2, 0.5, 0.45))
            if sky
            else rng.uniform((0.7, 0.1, 0.8), (0.8, 0.3, 1))
        )
        X_WC = lk.geometry.look_at(eye, (0.4, 0, 0.15), up=(0, rng.uniform(0.1, 0.3), 1))
        fx, fy, cx, cy = rng.uniform((55, 66, 43, 26), (62, 75, 46, 28))
        camera = lk.Camera(width=80, height=60, fx=fx, fy=fy, cx=cx, cy=cy, X_WC=X_WC)
        yield lk.capture(scene, camera, backend="rays")


def rays_of(
    shape: tuple[int, ...], K: ndarray, centre: float = 0.5, *, swapped: bool = False
) -> ndarray:
    """(H, W, 3): each pixel's (a, b, 1)."""
    v, u = np.indices(shape) + centre
    return np.dstack([*((v, u) if swapped else (u, v)), np.ones(shape)]) @ np.linalg.inv(K).T


def stretch(shape: tuple[int, ...], K: ndarray, centre: float = 0.5) -> ndarray:
    return np.linalg.norm(rays_of(shape, K, centre), axis=2)


def ray_lengths(rng: np.random.Generator) -> Iterator[Case]:
    for frame in frames(rng, sky=False):
        yield Case({"ray_length": frame.ray_length, "K": frame.camera.K}, frame.depth)


to_depth = Exercise("to_depth", ray_lengths, tolerance=1e-4)


@to_depth.mistake(
    "You multiplied, which turns depth into ray length. Depth is the shorter one, so divide."
)
def multiplied(ray_length: ndarray, K: ndarray) -> ndarray:
    return ray_length * stretch(ray_length.shape, K)


@to_depth.mistake(
    "Nearly: your rays go through the pixels' corners. A pixel samples at (u + 0.5, v + 0.5)."
)
def from_corners(ray_length: ndarray, K: ndarray) -> ndarray:
    return ray_length / stretch(ray_length.shape, K, centre=0)


@to_depth.mistake(
    "You divided by 1 + a² + b², which is the ray's length squared. Take its square root."
)
def no_root(ray_length: ndarray, K: ndarray) -> ndarray:
    return ray_length / stretch(ray_length.shape, K) ** 2


@to_depth.mistake(
    "The 1 is missing under the root. The ray is (a, b, 1), so it has a forward part too."
)
def no_one(ray_length: ndarray, K: ndarray) -> ndarray:
    return ray_length / np.linalg.norm(rays_of(ray_length.shape, K)[..., :2], axis=2)


def depth_images(rng: np.random.Generator) -> Iterator[Case]:
    for frame in frames(rng, sky=True):
        yield Case(
            {"depth": frame.depth, "K": frame.camera.K, "X_WC": frame.camera.X_WC.copy()},
            frame.points(),
        )


back_project = Exercise("back_project", depth_images, tolerance=1e-4)


def along(rays: ndarray, depth: ndarray, X_WC: ndarray) -> ndarray:
    return (rays * depth[..., None])[np.isfinite(depth)] @ X_WC[:3, :3].T + X_WC[:3, 3]


@back_project.mistake(
    "These points match treating depth as ray length. Scale (a, b, 1) without normalising it."
)
def as_ray_length(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return along(rays_of(depth.shape, K), depth / stretch(depth.shape, K), X_WC)


@back_project.mistake("Every point is half a pixel off. A pixel samples at (u + 0.5, v + 0.5).")
def half_a_pixel(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return along(rays_of(depth.shape, K, centre=0), depth, X_WC)


@back_project.mistake(
    "u and v have changed places. numpy gives the row, v, first and the column, u, second."
)
def rows_for_columns(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return along(rays_of(depth.shape, K, swapped=True), depth, X_WC)


@back_project.mistake(
    "These points are still in the camera's frame. Carry them into the world with `X_WC`."
)
def left_in_camera(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return along(rays_of(depth.shape, K), depth, np.eye(4))


@back_project.mistake("The rotation is transposed. With points in rows, multiply by `R_WC.T`.")
def untransposed(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return along(rays_of(depth.shape, K), depth, lk.geometry.pose(X_WC[:3, :3].T, X_WC[:3, 3]))


@back_project.mistake("K's inverse is transposed. With pixels in rows, multiply by `inv(K).T`.")
def k_untransposed(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return along(rays_of(depth.shape, K.T), depth, X_WC)


@back_project.mistake(
    "You applied the inverse of `X_WC`. It already goes from the camera to the world."
)
def inverted(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return along(rays_of(depth.shape, K), depth, np.linalg.inv(X_WC))


@back_project.mistake(
    "You kept the sky, whose depth is `inf`. Keep only the pixels where `np.isfinite(depth)`."
)
def with_the_sky(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return (rays_of(depth.shape, K) * depth[..., None]).reshape(-1, 3) @ X_WC[:3, :3].T + X_WC[:3, 3]


@back_project.mistake(
    "You reversed y and z. That is for MuJoCo's `cam_xmat`; `X_WC` is already the optical frame."
)
def flipped_again(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return along(rays_of(depth.shape, K) * (1, -1, -1), depth, X_WC)


@back_project.mistake("The points are right, but come column by column. Return them row by row.")
def column_order(depth: ndarray, K: ndarray, X_WC: ndarray) -> ndarray:
    return along(rays_of(depth.shape, K).transpose(1, 0, 2), depth.T, X_WC)


def segmentations(rng: np.random.Generator) -> Iterator[Case]:
    """A row of bodies of several geoms each, under a row of sites whose ids overlap theirs."""
    counts = rng.integers(2, 5, size=3)
    spots = iter(np.linspace(-1, 1, counts.sum()))
    bodies = "".join(
        "<body>"
        + "".join(f'<geom size="0.09" pos="{next(spots)} -0.2 0"/>' for _ in range(count))
        + "</body>"
        for count in counts
    )
    sites = "".join(f'<site size="0.09" pos="{x} 0.2 0"/>' for x in np.linspace(-1, 1, counts.sum()))
    scene = lk.Scene.from_xml(
        f'<mujoco><worldbody><camera pos="0 0 2.2"/>{sites}{bodies}</worldbody></mujoco>'
    )
    frame = lk.capture(scene, 0, width=80, backend="rays", sites=True)
    images = {"object_id": frame.object_id, "object_type": frame.object_type}
    for body in (1, 2, 3):
        yield Case(
            images | {"geom_bodyid": scene.model.geom_bodyid.copy(), "body_id": body},
            frame.mask(body=body),
        )


body_mask = Exercise("body_mask", segmentations)


@body_mask.mistake(
    "Your mask takes in sites whose ids equal those of the body's geoms. Test `object_type` too."
)
def any_type(object_id: ndarray, object_type: ndarray, geom_bodyid: ndarray, body_id: int) -> ndarray:
    return np.isin(object_id, np.flatnonzero(geom_bodyid == body_id))


@body_mask.mistake(
    "Your mask can take in the sky: its id, −1, picks the last geom. Keep only pixels of type GEOM."
)
def sky_too(object_id: ndarray, object_type: ndarray, geom_bodyid: ndarray, body_id: int) -> ndarray:
    return geom_bodyid[object_id] == body_id


@body_mask.mistake(
    "You compared geom ids with a body's id. They are separate lists; `geom_bodyid` links them."
)
def geom_for_body(
    object_id: ndarray, object_type: ndarray, geom_bodyid: ndarray, body_id: int
) -> ndarray:
    return (object_type == GEOM) & (object_id == body_id)


@body_mask.mistake("Your mask has only the body's first geom. A body can have several.")
def first_geom(object_id: ndarray, object_type: ndarray, geom_bodyid: ndarray, body_id: int) -> ndarray:
    return (object_type == GEOM) & (object_id == np.argmax(geom_bodyid == body_id))


def leaky_views(rng: np.random.Generator) -> Iterator[Case]:
    """Three cameras stand around a box or a can, and none sees it whole. A pixel is about 1 mm wide on it."""
    for shape in ("box", "cylinder", "box"):
        half = rng.uniform((0.025, 0.015, 0.02), (0.035, 0.02, 0.03))
        table_z = rng.uniform(0.3, 0.8)
        centre = np.array([*rng.uniform(-1, 1, 2), table_z + half[2]])
        size = "{} {} {}".format(*half) if shape == "box" else f"{half[0]} {half[2]}"
        scene = lk.Scene.from_xml(f"""<mujoco><worldbody>
            <geom type="plane" size="3 3 1" pos="0 0 {table_z}"/>
            <body name="it" mocap="true"><geom type="{shape}" size="{size}"/></body>
            <body name="post" mocap="true"><geom type="cylinder" size="0.012 0.3"/></body>
        </worldbody></mujoco>""")
        scene.place("it", centre, yaw=rng.uniform(-3, 3))
        bearings = rng.uniform(-2 * np.pi, 0) + np.radians([0, 120, 240])
        depths, masks, Ks, X_WCs = zip(
            *(leaky_view(rng, scene, each) for each in bearings), strict=True
        )
        inputs = {"depths": depths, "masks": masks, "Ks": Ks, "X_WCs": X_WCs}
        yield Case({name: np.array(each) for name, each in inputs.items()}, centre)


def leaky_view(rng: np.random.Generator, scene: lk.Scene, bearing: float) -> tuple:
    """The mask is a pixel too wide, and has two false patches. One pixel in fifty has no depth."""
    centre = scene.pose("it")[:3, 3]
    eye = centre + 0.4 * np.array([np.cos(bearing), np.sin(bearing), rng.uniform(0.6, 0.9)])
    X_WC = lk.geometry.look_at(eye, centre, up=(0, rng.uniform(-0.1, 0.1), 1))
    scene.place("post", centre + lk.geometry.rotation_z(bearing) @ (0.2, 0.015, 0.1))
    fx, fy, cx, cy = rng.uniform((450, 490, 100, 66), (480, 520, 115, 74))
    camera = lk.Camera(width=200, height=150, fx=fx, fy=fy, cx=cx, cy=cy, X_WC=X_WC)
    frame = lk.capture(scene, camera, backend="rays")
    mask = ndimage.binary_dilation(frame.mask(body="it"))
    for left, top in rng.integers([(2, 2), (175, 2)], [(25, 20), (192, 142)]):
        mask[top : top + 7, left : left + 7] = True
    mask &= ~frame.mask(body="post")
    depth = np.where(rng.random(mask.shape) < 0.02, np.float32(np.nan), frame.depth)
    return depth, mask, camera.K, X_WC


def nearness(result: ndarray, case: Case) -> tuple[float, str]:
    """Full marks within 2 mm, and none from 8 mm."""
    if np.shape(result) != (3,):
        return 0, "Return the centre's x, y and z, as an array of shape (3,)."
    x, y, z = 1000 * (result - case.expected)
    measured = f"It is off by ({x:.1f}, {y:.1f}, {z:.1f}) mm, and a pass needs a distance under 2 mm."
    return (8 - np.linalg.norm((x, y, z))) / 6, measured


find_centre = Exercise("find_centre", leaky_views, score=nearness, points=3, tolerance=5e-4)


def masked_points(depths: ndarray, masks: ndarray, Ks: ndarray, X_WCs: ndarray) -> ndarray:
    views = zip(np.where(masks, depths, np.inf), Ks, X_WCs, strict=True)
    return np.vstack([along(rays_of(depth.shape, K), depth, X_WC) for depth, K, X_WC in views])


@find_centre.mistake(
    "Your box holds every masked point, and some of those lie on the table. Remove them first."
)
def with_the_leaks(*views: ndarray) -> ndarray:
    return lk.perception.bounding_box_center(masked_points(*views))


@find_centre.mistake("Your box holds the table and the posts too. Keep only the pixels of each mask.")
def without_the_masks(depths: ndarray, masks: ndarray, Ks: ndarray, X_WCs: ndarray) -> ndarray:
    return lk.perception.bounding_box_center(masked_points(depths, np.ones_like(masks), Ks, X_WCs))


@find_centre.mistake(
    "This is the centroid of every masked point, which is biased. Clean the cloud, then use its extent."
)
def fused_centroid(*views: ndarray) -> ndarray:
    return masked_points(*views).mean(axis=0)


@find_centre.mistake("Your result is NaN. Some masked pixels have no depth: did you leave those out?")
def with_the_holes(*views: ndarray) -> ndarray:
    return np.full(3, np.nan)


def clouds(rng: np.random.Generator) -> Iterator[Case]:
    for frame in frames(rng, sky=False):
        # Lifted off z = 0, where the floor would lie on the boundary between two voxels.
        points, size = frame.points()[::7] + np.array([0, 0, 0.013]), round(rng.uniform(0.1, 0.2), 3)
        yield Case({"points": points, "size": size}, lk.perception.voxel_thin(points, size))


def in_order(points: ndarray) -> ndarray:
    return points[np.argsort(points @ (1, np.e, np.pi))]


thin = Exercise("thin", clouds, canonical=in_order)


def means(points: ndarray, cells: ndarray) -> ndarray:
    return np.array(
        [points[(cells == cell).all(axis=1)].mean(axis=0) for cell in np.unique(cells, axis=0)]
    )


@thin.mistake(
    "`astype(int)` rounds toward zero, which merges the voxels on both sides of 0. Use `np.floor`."
)
def truncated(points: ndarray, size: float) -> ndarray:
    return means(points, (points / size).astype(int))


@thin.mistake("Rounding to the nearest shifts the grid by half a voxel. Use `np.floor`.")
def rounded(points: ndarray, size: float) -> ndarray:
    return means(points, np.round(points / size))


@thin.mistake(
    "These are the voxels' centres, which lie off the surface. Return the mean of each voxel's points."
)
def centres(points: ndarray, size: float) -> ndarray:
    return (np.unique(np.floor(points / size), axis=0) + 0.5) * size


@thin.mistake("You kept the first point of each voxel. Return the mean of all its points.")
def firsts(points: ndarray, size: float) -> ndarray:
    return points[np.unique(np.floor(points / size), axis=0, return_index=True)[1]]
