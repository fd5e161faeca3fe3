"""Calibrating a lens from pictures of a board."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from labkit._arguments import Array, as_array, as_choice, as_instance, image_size
from labkit._files import user_path
from labkit._grey import grey_image
from labkit.calibration._board import Board
from labkit.calibration._lens_fit import FEWEST_VIEWS, calibrated, fixes_a_pose
from labkit.calibration._lens_models import COEFFICIENTS
from labkit.calibration._lens_result import LensCalibration
from labkit.errors import FileError, InputError, LabkitError, NotVisibleError

MOST_PICTURES = 1000
_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")
_TOO_MANY = f"That is over the limit of {MOST_PICTURES} pictures. Some 20 different ones are enough."

Picture = str | os.PathLike[str] | ArrayLike


def lens(
    pictures: str | os.PathLike[str] | Iterable[Picture], board: Board, *, model: str = "radial-tangential"
) -> LensCalibration:
    """Find a camera's K and distortion from its pictures of a board.

    The method is Zhang's, "A flexible new technique for camera calibration" (2000). A picture that cannot be read,
    has another size than most, shows no board or fits far worse than the rest is left out, and named in the result.

    Args:
        pictures: a folder, a pattern such as "shots/left*.jpg", or a list of files or (H, W) or (H, W, 3) arrays.
            Take 10 to 20, with the board tilted in different ways and in every part of the picture.
        board: the board that they show.
        model: "radial-tangential" for most lenses, "rational" for wide ones, "fisheye", or "pinhole".
    """
    as_instance(board, Board)
    model = as_choice(model, "lens model", COEFFICIENTS)
    corners: dict[str, Array] = {}
    sizes: dict[str, tuple[int, int]] = {}
    left_out: dict[str, str] = {}
    boardless = None
    for name, picture in _named(pictures):
        try:
            grey = grey_image(picture)
        except LabkitError as error:
            left_out[name] = str(error)
            continue
        found = board.find(grey)
        if fixes_a_pose(board, found):
            corners[name] = found
            sizes[name] = (grey.shape[1], grey.shape[0])
        else:
            left_out[name] = "The board was not found."
            boardless = grey if boardless is None else boardless

    if len(corners) < FEWEST_VIEWS:
        reason = next(iter(left_out.values()), "") if boardless is None else _why_not_found(boardless, board)
        raise NotVisibleError(
            f"The board was found in {len(corners)} of {len(corners) + len(left_out)} pictures, and a "
            f"calibration needs at least {FEWEST_VIEWS}. {reason}".strip()
        )
    [(size, _)] = Counter(sizes.values()).most_common(1)
    for name, (width, height) in sizes.items():
        if (width, height) != size:
            left_out[name] = f"It is {width} x {height}, and most are {size[0]} x {size[1]}."
            del corners[name]
    return calibrated(corners, board, size, model, left_out)


def lens_from_corners(
    corners: ArrayLike, board: Board, *, width: int, height: int, model: str = "radial-tangential"
) -> LensCalibration:
    """The same as `lens`, from corners that are already found.

    Args:
        corners: (V, N, 2) pixels in V views, each as `Board.find` gives them, with NaN for a missing corner.
        board: the board whose corners they are.
        width: the pictures' width, in pixels.
        height: their height, in pixels.
        model: "radial-tangential", "rational", "fisheye" or "pinhole".
    """
    views = as_array(corners, "corners", (None, len(as_instance(board, Board).points), 2), finite=False)
    size = image_size(width, height)
    model = as_choice(model, "lens model", COEFFICIENTS)
    if len(views) > MOST_PICTURES:
        raise InputError(_TOO_MANY)
    if ((views < -1) | (views > np.add(size, 1))).any():
        raise InputError(
            f"Some corners are outside a {width} x {height} picture. Give each as (u, v), or as NaN."
        )
    named = {f"view {index}": view for index, view in enumerate(views)}
    left_out = {
        name: "It has too few corners." for name, view in named.items() if not fixes_a_pose(board, view)
    }
    usable = {name: view for name, view in named.items() if name not in left_out}
    return calibrated(usable, board, size, model, left_out)


def _named(pictures: str | os.PathLike[str] | Iterable[Picture]) -> Iterator[tuple[str, Picture]]:
    """Each picture and what to call it. Pictures that are made one at a time are not all kept."""
    if isinstance(pictures, str | os.PathLike):
        pictures = [pictures]
    if not isinstance(pictures, Iterable):
        raise InputError(f"pictures must be a folder or a list of pictures, not {type(pictures).__name__}.")
    if isinstance(pictures, list | tuple) and len(pictures) > MOST_PICTURES:
        raise InputError(_TOO_MANY)
    names: set[str] = set()
    for given in pictures:
        batch: list[Picture] = [*_files_at(given)] if isinstance(given, str | os.PathLike) else [given]
        if len(names) + len(batch) > MOST_PICTURES:
            raise InputError(_TOO_MANY)
        for picture in batch:
            name = picture.name if isinstance(picture, Path) else f"view {len(names)}"
            name = f"{name} ({len(names)})" if name in names else name
            names.add(name)
            yield name, picture


def _files_at(place: str | os.PathLike[str]) -> list[Path]:
    """The pictures in a folder, those that match a pattern, or the one file."""
    path = user_path(place)
    is_pattern = not path.exists() and any(sign in path.name for sign in "*?[")
    if not is_pattern and not path.is_dir():
        return [path]
    files = path.parent.glob(path.name) if is_pattern else path.glob("*")
    pictures = [file for file in files if file.suffix.lower() in _SUFFIXES and not file.name.startswith(".")]
    if not pictures:
        raise FileError(f"There are no PNG, JPEG, BMP, TIFF or PGM pictures at {path}.")
    return sorted(pictures)


def _why_not_found(grey: Array, board: Board) -> str:
    """Tries the boards that people describe by mistake: with squares counted, or with the sides swapped."""
    columns, rows = board.columns, board.rows
    sizes = [(columns - 1, rows - 1)]
    if board.marker is not None:
        sizes += [(rows, columns), (rows - 1, columns - 1)]
    for size in sizes:
        if min(size) >= 3:
            other = Board(*size, board.square, board.marker, dictionary=board.dictionary)
            if fixes_a_pose(other, other.find(grey)):
                return f"There is a board of {size[0]} x {size[1]}: give its inner corners across, then down."
    if board.marker is not None:
        return f"Check the board's size in inner corners, and that its markers are from {board.dictionary}."
    return (
        "Count the inner corners, not the squares. A chessboard must be wholly in view, with a light border."
    )
