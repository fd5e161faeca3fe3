"""A calibration file of any syntax, as nested dictionaries and lists with keys in lower case."""

from __future__ import annotations

import math
import re
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from labkit._documents import MAX_BYTES, MAX_DEPTH, REPEATED, parse_json
from labkit._files import read_text
from labkit._yaml import parse_yaml
from labkit.errors import FileError

EXPECTED = "labkit reads the files of ROS, Kalibr, OpenCV, Open3D and RealSense: see docs/calibration.md."
_LARGEST_USEFUL_ARRAY = 16


def tree_of(path: Path) -> Any:
    if path.suffix.lower() == ".npz":
        return _npz(path)
    text = read_text(path, max_bytes=MAX_BYTES)
    start = text.lstrip()
    words = re.findall(r"[^][\s,;]+", text)
    if len(words) == 9 and all(re.fullmatch(r"[-+.\deE]+", word) for word in words):
        return {"k": words}
    if start.startswith("<"):
        return _xml(start, path)
    if re.search(r"(?im)^\[image\][ \t]*$", text):
        return _ros_ini(text)
    if re.search(r'(?m)^[ \t]*Intrinsic of "', text):
        return _realsense_listing(text)
    if path.suffix.lower() == ".json" or start.startswith('{"'):
        return parse_json(text, path, EXPECTED)
    # OpenCV's first line, "%YAML:1.0", is not YAML. `rostopic echo` writes a document for each message.
    documents = parse_yaml(re.sub(r"(?m)^%YAML.*", "", text), path, EXPECTED, several=True)
    return documents[0] if len(documents) == 1 else documents


def _xml(text: str, path: Path) -> Any:
    """OpenCV's XML, in which a list is words with spaces between them."""
    if "<!DOCTYPE" in text:
        raise FileError(f"{path} has a DOCTYPE, so it is not OpenCV's XML. {EXPECTED}")

    def content(element: ElementTree.Element, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise FileError(f"{path} is nested over the limit of {MAX_DEPTH} levels.")
        if not len(element):
            words = [word.strip('"') for word in (element.text or "").split()]
            return words[0] if len(words) == 1 else words
        if element[0].tag == "_":
            return [content(child, depth + 1) for child in element]
        fields: dict[str, Any] = {}
        for child in element:
            key = child.tag.lower()
            fields[key] = REPEATED if key in fields else content(child, depth + 1)
        return fields

    try:
        return content(ElementTree.fromstring(text), 0)
    except ElementTree.ParseError as error:
        raise FileError(f"{path} is not valid XML: {error}.") from None


def _ros_ini(text: str) -> list[dict[str, Any]]:
    """The ost.txt of ROS's calibrator: under each [section], a heading and then its numbers. It may have a pair."""
    cameras: list[dict[str, Any]] = []
    numbers: list[str] = []
    for written in text.splitlines():
        line = re.split("[#;]", written)[0].strip()
        if line.lower() == "[image]":
            cameras.append({})
        elif not line or not cameras:
            continue
        elif line.startswith("["):
            cameras[-1]["camera_name"] = line.strip("[]")
        elif line[0].isalpha():
            numbers = cameras[-1][line.lower()] = []
        else:
            numbers += line.split()
    return cameras


def _realsense_listing(text: str) -> dict[str, dict[str, Any]]:
    """What `rs-enumerate-devices -c` prints: a paragraph for each stream and size."""
    cameras: dict[str, dict[str, Any]] = {}
    fields: dict[str, Any] = {}
    for line in text.splitlines():
        heading = re.match(r'\s*Intrinsic of "([^"]*)"', line)
        key, _, value = (part.strip() for part in line.partition(":"))
        if heading:
            fields = cameras[f"{heading[1].lower()}/{len(cameras)}"] = {"name": heading[1]}
        elif key == "Coeffs":
            fields.setdefault("coeffs", value.split())
        elif key in ("Width", "Height", "PPX", "PPY", "Fx", "Fy", "Distortion"):
            fields.setdefault(key.lower().replace("distortion", "model"), value)
    return cameras


def _npz(path: Path) -> dict[str, Any]:
    """What `numpy.savez` keeps of `cv2.calibrateCamera`. Large arrays and pickles are never loaded."""
    fields = {}
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist()[:100]:
                with archive.open(member) as file:
                    np.lib.format.read_magic(file)
                    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
                    if (
                        math.prod(shape) <= _LARGEST_USEFUL_ARRAY
                        and dtype.itemsize < 400
                        and not dtype.hasobject
                    ):
                        file.seek(0)
                        fields[member.filename.lower().removesuffix(".npy")] = np.lib.format.read_array(
                            file
                        ).tolist()
    except Exception as error:  # zipfile and numpy raise many kinds for a damaged file
        reason = getattr(error, "strerror", None) or "it is not a whole .npz file"
        raise FileError(f"Cannot read {path}: {reason}.") from None
    return fields
