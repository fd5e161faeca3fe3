"""Taking the readings of a policy's sensors. This is the only way from the simulation to a policy."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Sequence

import numpy as np

from labkit import devices, geometry
from labkit._arguments import Array
from labkit.camera import Camera, Frame, capture
from labkit.errors import InputError
from labkit.heaps import Bin
from labkit.noise import Calibration, Effect
from labkit.picking._cell import Cell
from labkit.picking._policy import Reading
from labkit.picking._sensors import CAMERAS, Kind, Sensor, checked_camera_position, checked_sensors
from labkit.robot import Arm
from labkit.touch import Touch, read_touch

#: Metres above the rim, up to which a fixed camera's cropped picture shows the heap.
_HEAP_ABOVE_RIM = 0.08


class Instruments:
    """The `sensors` of one policy, fitted to a `cell`."""

    def __init__(self, cell: Cell, sensors: Sequence[Sensor]) -> None:
        self.sensors = checked_sensors(sensors)
        self._cell = cell
        self._by_kind = {sensor.kind: sensor for sensor in self.sensors}
        if self.has("pads") and not cell.pads:
            raise InputError("This policy uses touch, so it needs Cell(heap, pads=True).")
        if self._deviation("joint_angles") and not isinstance(cell.robot, Arm):
            raise InputError("The floating gripper has no joints, so joint_angles can have no noise.")
        # The heap seeds the noise, so each heap has noise of its own, and the same again on a second run.
        entropy = np.abs(1e4 * cell.heap.X_BO).astype(int).ravel()
        self._picture_seeds = np.random.default_rng(entropy)
        # A stream for each sensor, so that leaving one out does not change the noise of another.
        self._joint_noise, self._force_noise, self._pad_noise = self._picture_seeds.spawn(3)
        mount_streams = self._picture_seeds.spawn(len(self.sensors))
        self._cameras = [
            (sensor, _mount_fault(sensor, rng))
            for sensor, rng in zip(self.sensors, mount_streams, strict=True)
            if sensor.kind in CAMERAS
        ]

    def has(self, kind: Kind) -> bool:
        return kind in self._by_kind

    def read(self, seed: int | None = None) -> Reading:
        """Every sensor's reading. A `seed` is used for the pictures' noise, in place of the next of the heap's."""
        felt, X_error = self._feel()
        frames = [self._picture(sensor, fault, X_error, seed) for sensor, fault in self._cameras]
        return dataclasses.replace(
            felt,
            frame=frames[0] if frames else None,
            other_frames=tuple(frames[1:]),
            truth=self._cell._copy() if self.has("true_state") else None,
        )

    def feel(self) -> Reading:
        """The readings that are quick enough to take during a motion: joints, wrist and pads."""
        felt, _ = self._feel()
        return felt

    def force(self) -> Array:
        """(3,) newtons: the wrist's force, with its noise if any is declared."""
        force = self._cell.robot.force
        deviation = self._deviation("wrist_force")
        return force + self._force_noise.normal(0, deviation, 3) if deviation else force

    def _feel(self) -> tuple[Reading, Array | None]:
        """Also returns `X_error`, which takes a true pose on the hand to the believed one. None means no error."""
        robot = self._cell.robot
        q = X_WT = gap = X_error = None
        if self.has("joint_angles"):
            q = robot.q if isinstance(robot, Arm) else np.empty(0)
            X_WT = robot.pose
            gap = robot.gap
            deviation = self._deviation("joint_angles")
            if deviation and isinstance(robot, Arm):
                q = q + self._joint_noise.normal(0, deviation, len(q))
                X_WT_believed = robot.kinematics.forward(q)
                X_error = X_WT_believed @ geometry.invert(X_WT)
                X_WT = X_WT_believed
        force = self.force() if self.has("wrist_force") else None
        pads = (self._pad("left", X_error), self._pad("right", X_error)) if self.has("pads") else None
        bin, tray = self._cell.heap.bin, self._cell.tray.copy()
        return Reading(None, q, bin, tray=tray, X_WT=X_WT, gap=gap, force=force, pads=pads), X_error

    def _pad(self, side: str, X_error: Array | None) -> Touch:
        touch = read_touch(self._cell.scene, f"{side}_touch", warn=False)
        values = touch.values.copy()
        deviation = self._deviation("pads")
        if deviation:
            # On the forces, and not the torques.
            values[:3] += self._pad_noise.normal(0, deviation, values[:3].shape)
        X_WS = touch.X_WS if X_error is None else X_error @ touch.X_WS
        # A warning may name what the pad touches.
        return dataclasses.replace(touch, values=values, X_WS=X_WS, warnings=())

    def _picture(
        self, sensor: Sensor, fault: Effect | None, X_error: Array | None, seed: int | None
    ) -> Frame:
        if seed is None:
            seed = int(self._picture_seeds.integers(2**32))
        frame = without_truth(clean_picture(self._cell, sensor), sensor, seed)
        if fault is not None:
            # A frame that is only altered would still lead back to the true camera.
            frame = Frame.from_arrays(fault(frame, seed=seed).camera, frame.depth)
        if sensor.kind == "fixed_camera" or X_error is None:
            return frame
        return Frame.from_arrays(frame.camera.moved(X_error @ frame.camera.X_WC), frame.depth)

    def _deviation(self, kind: Kind) -> float:
        noise = self._by_kind[kind].noise if self.has(kind) else None
        return noise if isinstance(noise, float) else 0.0


def _mount_fault(sensor: Sensor, rng: np.random.Generator) -> Effect | None:
    """A camera's `mount_error`, in two random directions."""
    metres, degrees = sensor.mount_error
    if not (metres or degrees):
        return None
    directions = rng.standard_normal((2, 3))
    along, about = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return Calibration(shift=(metres * along).tolist(), turn_deg=(degrees * about).tolist())


def clean_picture(cell: Cell, sensor: Sensor) -> Frame:
    """What a camera sees of the cell, with ids and without noise. A policy must never be given this."""
    lens = devices.load("d415").depth_camera
    assert lens is not None
    lens = lens.resized(sensor.width)
    if sensor.kind == "wrist_camera":
        camera = lens.moved(cell.robot.pose @ cell._X_TC)
    else:
        bin = cell.heap.bin
        position = sensor.position(bin) if callable(sensor.position) else sensor.position
        assert position is not None
        eye = checked_camera_position(position, "A fixed camera's position")
        camera = _cropped_to(bin, lens.moved(geometry.look_at(eye, (0, 0, 0))))
    # Rays give the same picture on every machine, with or without OpenGL.
    return capture(cell.scene, camera, backend="rays")


def without_truth(clean: Frame, sensor: Sensor, seed: int) -> Frame:
    """A clean picture as the `sensor` reports it: with its noise, and with no ids or way back to the scene."""
    noisy = sensor.noise(clean, seed=seed) if isinstance(sensor.noise, Effect) else clean
    return Frame.from_arrays(noisy.camera, noisy.depth.copy())


def _cropped_to(bin: Bin, camera: Camera) -> Camera:
    """The camera with only the pixels that can show the bin or its heap. The others would cost time for nothing."""
    x = bin.length / 2 + 3 * bin.wall
    y = bin.width / 2 + 3 * bin.wall
    corners = list(itertools.product((-x, x), (-y, y), (0, bin.height + _HEAP_ABOVE_RIM)))
    pixels = camera.project(corners)
    if np.isnan(pixels).any() or camera.distortion:  # a corner is behind the camera, or the edges bulge
        return camera
    size = np.array([camera.width, camera.height])
    low = np.clip(np.floor(pixels.min(axis=0)), 0, size - 1)
    high = np.clip(np.ceil(pixels.max(axis=0)), 1, size)
    width, height = np.maximum(high - low, 1).astype(int).tolist()
    return dataclasses.replace(
        camera, width=width, height=height, cx=camera.cx - low[0], cy=camera.cy - low[1]
    )
