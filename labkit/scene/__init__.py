"""A MuJoCo model with its state."""

from labkit.scene._editing import description_of, edited
from labkit.scene._scene import Scene, as_scene, posed_data

__all__ = ["Scene", "as_scene", "description_of", "edited", "posed_data"]
