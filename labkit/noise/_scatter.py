"""Faults that move points: along the ray, across it, and into the gap behind an edge."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from labkit._arguments import Array, as_number
from labkit._units import notice_if_millimetres
from labkit.camera import Frame
from labkit.noise._effect import LARGEST_LIKELY_ERROR, Effect
from labkit.noise._surface import edge_pixels, incidence

#: The incidence past which axial noise grows with the angle.
_SLANTED = math.radians(60)

#: The laws that grow with the angle are infinite at 90 degrees, so they are held at their value here.
_STEEPEST = math.radians(85)


@dataclass(frozen=True)
class Axial(Effect):
    """Gaussian noise in depth, with sigma = `constant` + `quadratic` (z - `offset`)^2 metres.

    The law is that of Nguyen, Izadi and Lovell (2012), as ethz-asl/rotors_simulator implements it. With
    `quadratic` alone it is the law of any stereo camera, which lesson 04 derives.

    Attributes:
        quadratic: metres of sigma for each square metre of depth; alone, it is sigma at 1 m.
        constant: the least sigma, in metres.
        offset: the depth at which sigma is least, in metres.
        steep: past 60 degrees of incidence t, sigma gains `steep` t^2 / (sqrt(z) (pi/2 - t)^2) metres.
        blob_px: about how many pixels apart two errors must be to be independent.
        includes_rounding: the law was measured on a device's rounded output. In a `Sensor`, the noise then
            leaves room for the rounding that follows it, so that the two together obey the law.
    """

    quadratic: float
    _: KW_ONLY
    constant: float = 0.0
    offset: float = 0.0
    steep: float = 0.0
    blob_px: float = 1.0
    includes_rounding: bool = False
    _later: tuple[Effect, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        self._check_not_negative("quadratic", "constant", "offset", "steep", "blob_px")
        notice_if_millimetres("Axial's quadratic", self.quadratic, plausible=LARGEST_LIKELY_ERROR)
        notice_if_millimetres("Axial's constant", self.constant, plausible=LARGEST_LIKELY_ERROR)

    def sigma(self, depth: ArrayLike) -> Array:
        """The standard deviation in metres, on a surface that faces the camera.

        Args:
            depth: metres; one number, or an array of any shape.
        """
        z = np.asarray(depth)
        return self.constant + self.quadratic * (z - self.offset) ** 2

    def apply(self, frame: Frame, rng: np.random.Generator) -> Array:
        z = frame.depth
        sigma = self.sigma(z)
        if self.steep:
            angle = incidence(frame)
            slanted = angle > _SLANTED
            sigma[slanted] += self.steep * _steepness(angle[slanted]) ** 2 / np.sqrt(z[slanted])
        if self._later:
            # Rounding to steps of s adds a variance of s^2 / 12, and variances add up.
            rounding_variance = sum(effect._rounding_step(z) ** 2 for effect in self._later) / 12
            variance_left = np.maximum(sigma**2 - rounding_variance, 0)
            sigma = np.sqrt(variance_left)

        noisy = z + sigma * _unit_noise(z.shape, self.blob_px, rng)
        noisy[noisy <= 0] = np.nan
        return np.where(np.isfinite(z), noisy, z)

    def _followed_by(self, later: tuple[Effect, ...]) -> Effect:
        return dataclasses.replace(self, _later=later) if self.includes_rounding else self


@dataclass(frozen=True)
class Lateral(Effect):
    """Each pixel reports the depth of a neighbour, a Gaussian distance away, which frays every outline.

    The law is that of Nguyen, Izadi and Lovell (2012), as ShudaLi/rgbd_pose_estimation implements it.

    Attributes:
        sigma_px: the standard deviation of that distance, in pixels, across and down alike.
        steep: at incidence t, sigma gains `steep` t / (pi/2 - t) pixels.
        focal_px: the focal length in pixels of the camera whose pixels these are, if not the frame's own.
    """

    sigma_px: float
    _: KW_ONLY
    steep: float = 0.0
    focal_px: float | None = None

    def __post_init__(self) -> None:
        self._check_not_negative("sigma_px", "steep")
        if self.focal_px is not None:
            as_number(self.focal_px, "Lateral's focal_px", above=0)

    def apply(self, frame: Frame, rng: np.random.Generator) -> Array:
        height, width = frame.depth.shape
        sigma: Array | float = self.sigma_px
        if self.steep:
            sigma = sigma + self.steep * _steepness(incidence(frame))
        if self.focal_px:
            sigma = sigma * (frame.camera.fx / self.focal_px)

        # Where each pixel looks: a random jump from its own centre.
        jumps = rng.standard_normal((2, height, width), np.float32)
        jumps *= sigma
        v, u = jumps
        v += np.arange(height, dtype=np.float32)[:, None] + 0.5
        u += np.arange(width, dtype=np.float32) + 0.5

        row = v.clip(0, height - 1).astype(np.int32)
        column = u.clip(0, width - 1).astype(np.int32)
        return frame.depth.take(row * width + column)  # depth[row, column], but faster


@dataclass(frozen=True)
class FlyingPixels(Effect):
    """Some pixels beside a jump in depth see both sides, and report a depth anywhere between them.

    Attributes:
        share: the chance, from 0 to 1, that a pixel beside a jump does so.
    """

    share: float

    def __post_init__(self) -> None:
        self._check_not_negative("share", most=1)

    def apply(self, frame: Frame, rng: np.random.Generator) -> Array:
        pixels, neighbours = edge_pixels(frame)
        own_side = frame.depth.take(pixels)
        other_side = frame.depth.take(neighbours)
        draw, mix = rng.random((2, len(pixels)))

        is_flying = (draw < self.share) & np.isfinite(own_side) & np.isfinite(other_side)
        between = own_side + mix * (other_side - own_side)
        depth = frame.depth.copy()
        depth.put(pixels[is_flying], between[is_flying])
        return depth


def _steepness(angle: Array) -> Array:
    """t / (pi/2 - t), for an incidence of t radians."""
    angle = np.minimum(angle, _STEEPEST)
    return angle / (math.pi / 2 - angle)


def _unit_noise(shape: tuple[int, ...], blob_px: float, rng: np.random.Generator) -> Array:
    """Noise of variance 1 in every pixel, blended from independent values `blob_px` apart."""
    if blob_px <= 1:
        return rng.standard_normal(shape, np.float32)
    height, width = shape
    coarse_shape = (int(height / blob_px) + 3, int(width / blob_px) + 3)
    coarse = rng.standard_normal(coarse_shape, np.float32)
    full_height = _stretch_rows(coarse, height, blob_px, rng)
    return _stretch_rows(full_height.T, width, blob_px, rng).T


def _stretch_rows(noise: Array, rows: int, blob_px: float, rng: np.random.Generator) -> Array:
    """`rows` rows, each a blend of the two nearest rows of `noise`, which lie `blob_px` apart."""
    start = rng.random()  # so that no grid shows over many pictures
    place = np.arange(rows) / blob_px + start
    fraction, whole = np.modf(place)
    above = whole.astype(int)

    # The squares of a cosine and a sine add up to 1, so the blend keeps the variance.
    angle = fraction * math.pi / 2
    weight_above = np.cos(angle).astype(np.float32)[:, None]
    weight_below = np.sin(angle).astype(np.float32)[:, None]
    return weight_above * noise[above] + weight_below * noise[above + 1]
