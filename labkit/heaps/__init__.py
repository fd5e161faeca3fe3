"""Pouring objects into a bin, auditing the heap's physics, and comparing settings over many fills."""

from labkit.heaps._audit import LIMITS, WINDOW, Audit, Violation, is_inside, is_over
from labkit.heaps._drop import lying_flat
from labkit.heaps._heap import Heap
from labkit.heaps._pour import Fill, pour, settle
from labkit.heaps._recording import Recording
from labkit.heaps._results import Study
from labkit.heaps._settings import DEEP_BIN, MAX_OBJECTS, SHALLOW_BIN, TOTE, Bin, Physics
from labkit.heaps._study import STUDY_ROWS, study

__all__ = [
    "DEEP_BIN",
    "LIMITS",
    "MAX_OBJECTS",
    "SHALLOW_BIN",
    "STUDY_ROWS",
    "TOTE",
    "WINDOW",
    "Audit",
    "Bin",
    "Fill",
    "Heap",
    "Physics",
    "Recording",
    "Study",
    "Violation",
    "is_inside",
    "is_over",
    "lying_flat",
    "pour",
    "settle",
    "study",
]
