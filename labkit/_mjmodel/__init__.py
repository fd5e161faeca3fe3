"""What every layer asks of a compiled `MjModel`: its names, kinds and colours, and the forces of its contacts."""

from labkit._mjmodel._contacts import contact_force
from labkit._mjmodel._kinds import (
    BOX,
    CAPSULE,
    CYLINDER,
    ELLIPSOID,
    FLEX,
    GEOM,
    HFIELD,
    MESH,
    PLANE,
    SDF,
    SITE,
    SKIN,
    SPHERE,
    TOUCH_GRID_PLUGIN,
)
from labkit._mjmodel._looks import geom_polish, mean_colours, shown_rgba
from labkit._mjmodel._names import id_of, is_movable, names, subtree_of, title_of
from labkit._mjmodel._plugins import touch_grid_slot

__all__ = [
    "BOX",
    "CAPSULE",
    "CYLINDER",
    "ELLIPSOID",
    "FLEX",
    "GEOM",
    "HFIELD",
    "MESH",
    "PLANE",
    "SDF",
    "SITE",
    "SKIN",
    "SPHERE",
    "TOUCH_GRID_PLUGIN",
    "contact_force",
    "geom_polish",
    "id_of",
    "is_movable",
    "mean_colours",
    "names",
    "shown_rgba",
    "subtree_of",
    "title_of",
    "touch_grid_slot",
]
