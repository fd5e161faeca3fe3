"""The wrist-camera policy. `_work` has its loop, and each other module one of its steps."""

from labkit.policies._wrist._map import BinMap
from labkit.policies._wrist._policy import WristPolicy
from labkit.policies._wrist._training import train_scorer

__all__ = ["BinMap", "WristPolicy", "train_scorer"]
