"""Things to pour and to pick: the built-in set, scans and meshes, and what makes them sound to simulate."""

from labkit.objects._convex import volume as hull_volume
from labkit.objects._fetch import CREDIT, fetch_objects
from labkit.objects._load import Objects, as_objects, load_objects
from labkit.objects._look import add_look
from labkit.objects._object import Object, surface_of
from labkit.objects._preparation import DEFAULT_PREPARATION, Preparation
from labkit.objects._prepare import prepare
from labkit.objects._random_shapes import random_shape
from labkit.objects._stored import StoredObject, as_entry, summary
from labkit.objects._varied import varied

__all__ = [
    "CREDIT",
    "DEFAULT_PREPARATION",
    "Object",
    "Objects",
    "Preparation",
    "StoredObject",
    "add_look",
    "as_entry",
    "as_objects",
    "fetch_objects",
    "hull_volume",
    "load_objects",
    "prepare",
    "random_shape",
    "summary",
    "surface_of",
    "varied",
]
