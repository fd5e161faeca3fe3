"""A calibration target: a chessboard, or a ChArUco board, which has a marker in each white square."""

from __future__ import annotations

import math
import os
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from labkit._arguments import Array, as_count, as_instance, as_number, as_within, image_size
from labkit._grey import grey_image
from labkit._units import notice_if_millimetres
from labkit.calibration._board_in_scene import with_board
from labkit.calibration._corners import charuco_corners, chessboard_corners
from labkit.calibration._holding import pose_in_view
from labkit.calibration._patterns import charuco_of, dictionary_name
from labkit.camera import Camera
from labkit.errors import InputError
from labkit.scene import Scene

_MOST_CORNERS_A_SIDE = 100
_WIDEST_TEXTURE = 2048


@dataclass(frozen=True)
class Board:
    """A flat chessboard or ChArUco board. Its size counts inner corners, one fewer than its squares each way.

    The target's frame T has its origin at the first inner corner, at the top left of `picture()`. Its x runs
    along the rows, its y down the columns, and its z into the board.

    Attributes:
        columns: the number of inner corners in a row.
        rows: the number of inner corners in a column.
        square: a square's side, in metres.
        marker: the side of a ChArUco board's markers, in metres; None for a plain chessboard.
        dictionary: OpenCV's name for the set of those markers, such as "4X4_250" or "DICT_5X5_100".
    """

    _HOW_TO_MAKE = "Make one with Board(columns, rows, square)."

    columns: int
    rows: int
    square: float
    marker: float | None = None
    _: KW_ONLY
    dictionary: str = "4X4_250"

    def __post_init__(self) -> None:
        square = as_number(self.square, "square, in metres,", above=0)
        notice_if_millimetres("A board's square", square, plausible=0.5)
        self.__dict__.update(
            columns=as_count(self.columns, "columns", least=3, most=_MOST_CORNERS_A_SIDE),
            rows=as_count(self.rows, "rows", least=3, most=_MOST_CORNERS_A_SIDE),
            square=square,
        )
        if self.marker is not None:
            markers = (self.columns + 1) * (self.rows + 1) // 2
            self.__dict__.update(
                marker=as_number(self.marker, "marker, in metres,", above=0, below=square),
                dictionary=dictionary_name(self.dictionary, markers=markers),
            )

    @property
    def points(self) -> Array:
        """(N, 3) metres: the inner corners in T, row by row."""
        row, column = np.indices((self.rows, self.columns)).reshape(2, -1)
        return self.square * np.column_stack([column, row, np.zeros(len(row))])

    def find(self, image: str | os.PathLike[str] | ArrayLike) -> Array:
        """Find the inner corners in a picture, to a fraction of a pixel.

        A chessboard must be wholly in view. It looks the same upside down unless one of `columns` and `rows` is
        odd and the other even; the corners of such a board are numbered from whichever end is higher.

        Args:
            image: a file, or an (H, W) or (H, W, 3) array.

        Returns:
            (N, 2) pixels (u, v) in the order of `points`, as `Camera.project` gives them: the first pixel's centre
            is (0.5, 0.5). A corner that was not found is NaN.
        """
        grey = grey_image(image)
        corners = chessboard_corners(grey, self) if self.marker is None else charuco_corners(grey, self)
        return corners + 0.5

    def picture(self, square_px: int = 100) -> Array:
        """The board to print, as (H, W) uint8, with a white border one square wide.

        Args:
            square_px: a square's side, in pixels.
        """
        side = as_count(square_px, "square_px")
        image_size((self.columns + 3) * side, (self.rows + 3) * side)
        if self.marker is None:
            row, column = np.indices((self.rows + 1, self.columns + 1))
            squares = (255 * ((row + column) % 2)).astype(np.uint8)
            pattern = squares.repeat(side, axis=0).repeat(side, axis=1)
        else:
            charuco = charuco_of(self)
            if side * self.marker / self.square < charuco.getDictionary().markerSize + 3:
                raise InputError(f"A square of {side} px is too small to hold a marker. Raise square_px.")
            size_px = ((self.columns + 1) * side, (self.rows + 1) * side)
            pattern = charuco.generateImage(size_px).astype(np.uint8)
        return np.pad(pattern, side, constant_values=255)

    def poses_in_view(
        self, camera: Camera, count: int, *, tilt_deg: float = 40, reach: float = 1, seed: int = 0
    ) -> Array:
        """Random poses in which a camera sees the whole board, for a simulated calibration.

        Args:
            camera: the camera, which may have any lens.
            count: how many poses.
            tilt_deg: the board leans by between half of this and all of it, to any side. It leans from the
                picture's plane, or for a fisheye from facing the camera.
            reach: from 0.1 to 1: the share of the picture's width and height, about its middle, that is used.
            seed: the same seed gives the same poses, and a larger count only adds to them.

        Returns:
            (count, 4, 4) X_WT.
        """
        if as_instance(camera, Camera).orthographic:
            raise InputError("An orthographic camera has no lens to calibrate.")
        tilt = math.radians(as_number(tilt_deg, "tilt_deg", above=-90, below=90))
        reach = as_within(reach, "reach", 0.1, 1)
        row, column = np.indices((self.rows + 2, self.columns + 2)).reshape(2, -1) - 1
        squares_T = self.square * np.column_stack([column, row, np.zeros(len(row))])
        rng = np.random.default_rng(as_count(seed, "seed", least=0))
        count = as_count(count, "count", most=1000)
        return np.array([pose_in_view(squares_T, camera, tilt, reach, rng) for _ in range(count)])

    def added_to(self, scene: Scene, X_BT: ArrayLike, *, body: str = "world", name: str = "board") -> Scene:
        """A new scene that also has this board, which has no mass and touches nothing.

        Args:
            scene: the scene, which is left as it is.
            X_BT: (4, 4), the pose of the target's frame in the body's. The pattern faces along -z.
            body: the name of the body that carries it.
            name: the name of its geom.
        """
        square_px = min(96, _WIDEST_TEXTURE // (max(self.columns, self.rows) + 3))
        size = self.square * np.array([self.columns + 3, self.rows + 3])
        middle_T = self.points.mean(axis=0)
        return with_board(scene, self.picture(square_px), size, middle_T, X_BT, body=body, name=name)
