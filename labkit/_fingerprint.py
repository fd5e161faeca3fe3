"""A digest of a value and of all the code and data that it uses, the same in every process.

A pickle would not do: it holds an importable function by its name alone, and a set in an order that changes.
"""

from __future__ import annotations

import contextlib
import copyreg
import functools
import hashlib
import importlib
import importlib.util
import inspect
import io
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import mujoco
import numpy as np

from labkit._code import (
    behaviour,
    globals_read,
    identity_of,
    imports_in,
    module_name_of,
    owner_of,
    owner_of_module,
    with_nested,
)
from labkit._files import user_path

#: A file of these kinds that the code names is taken for an input. Logs and pictures are not.
_INPUT_SUFFIXES = (
    *(".ckpt", ".h5", ".joblib", ".keras", ".npy", ".npz", ".onnx", ".pickle", ".pkl", ".pt", ".pth"),
    *(".csv", ".json", ".mjb", ".obj", ".ply", ".safetensors", ".stl", ".toml", ".urdf", ".xml", ".yaml", ".yml"),
)  # fmt: skip
#: With these, what a function uses is decided only as it runs.
_DYNAMIC = {"eval", "exec", "globals", "__import__", "import_module", "run_path"}
#: These decide no result. Of the environment, only the variables that the code names are taken.
_NEUTRAL = (type(threading.Lock()), type(threading.RLock()), type(os.environ))
_MUJOCO_STATE = (
    *("time", "qpos", "qvel", "act", "ctrl", "qfrc_applied", "xfrc_applied"),
    *("mocap_pos", "mocap_quat", "eq_active", "userdata"),
)
_MOST_VALUES = 2_000_000


@dataclass(frozen=True)
class Fingerprint:
    """What `fingerprint` found.

    Attributes:
        digest: of the value, its state, and the code that it can reach, but for labkit's own.
        files: the digest of each existing file of weights, settings or models that it names.
        has_user_code: whether any of the code is neither labkit's nor an installed library's.
        unknown: what could not be examined. If there is any, equal digests prove nothing.
    """

    digest: str
    files: dict[str, str]
    has_user_code: bool
    unknown: tuple[str, ...]


def fingerprint(value: object) -> Fingerprint:
    """Examine a function, a class, a callable object or plain data.

    A class whose fields hold more than matters can define `_fingerprint_()`, which returns what does.
    """
    walk = _Walk()
    digest = b""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of libraries, about being looked at
            digest = walk.digest(value)
    except RecursionError:
        walk.unknown.add("data that is too large or too deeply nested to examine")
    except Exception as error:  # a proxy object may raise anything at a look, and that must not stop the run
        walk.unknown.add(f"an object that raises {type(error).__name__} when it is examined")
    return Fingerprint(digest.hex(), walk.files, walk.has_user_code, tuple(sorted(walk.unknown)))


class _Walk:
    """One pass over everything that a value can reach."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        self.has_user_code = False
        self.unknown: set[str] = set()
        # Each value is kept beside its digest, or Python would give its id to another.
        self._seen: dict[int, tuple[object, bytes]] = {}
        self._on_disk: dict[str, list[CodeType]] = {}

    def digest(self, value: Any) -> bytes:
        kind = type(value)
        if kind is str:
            self._note_file(value)
        if value is None or kind in (bool, float, complex, str):
            return _hashed(kind, repr(value).encode())
        if kind is int:
            return _hashed(kind, hex(value).encode())  # repr refuses a very long integer
        if kind in (bytes, bytearray):
            return _hashed(kind, value)
        if id(value) in self._seen:
            return self._seen[id(value)][1]
        if len(self._seen) > _MOST_VALUES:
            raise RecursionError
        # This stands for the value wherever it refers to itself.
        self._seen[id(value)] = (value, _hashed(kind, b"itself"))
        digests = [self.digest(part) for part in self._parts(value)]
        if isinstance(value, set | frozenset):
            digests.sort()
        digest = _hashed(kind, b"".join(digests))
        self._seen[id(value)] = (value, digest)
        return digest

    def _parts(self, value: Any) -> list[Any]:
        """The simpler values that together stand for `value`."""
        kind = type(value)
        if kind in (list, tuple, set, frozenset):
            return list(value)
        if isinstance(value, set | frozenset):
            return [*value, kind, getattr(value, "__dict__", None)]
        if kind in (dict, MappingProxyType):
            return list(value.items())
        if kind in (np.ndarray, np.memmap):
            content = value.tolist() if value.dtype.hasobject else value.tobytes()
            return [str(value.dtype), value.shape, content]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            return list(behaviour(value))
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget, value.fset, value.fdel]
        if isinstance(value, functools.cached_property):
            return [value.func]
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, mujoco.MjData):  # the rest follows from these, or times the solver
            return [getattr(value, name) for name in _MUJOCO_STATE]
        if isinstance(value, PurePath):
            self._note_file(str(value))
            return [value.as_posix()]
        if isinstance(value, _NEUTRAL):
            return []
        if isinstance(value, io.IOBase) and (value.closed or not value.readable()):  # a log, or the screen
            return []
        return self._instance(value)

    def _function(self, function: FunctionType) -> list[Any]:
        code, file = function.__code__, function.__globals__.get("__file__")
        closure = [_contents(cell) for cell in function.__closure__ or ()]
        if owner_of(file) != "user":
            # The name is not enough: a decorator's wrapper holds the user's function in its closure.
            name = identity_of(function.__globals__["__name__"], code.co_qualname)
            made_at_run_time = "<locals>" in code.co_qualname
            if made_at_run_time:
                return [name, closure, function.__defaults__, function.__kwdefaults__]
            return [name]
        self.has_user_code = True
        return [
            code,
            function.__defaults__,
            function.__kwdefaults__,
            _by_name(vars(function)),
            closure,
            [self._global(function, chain) for chain in globals_read(code)],
            [self._imported(function, module, names) for module, names in imports_in(code)],
            self._outside(code, file),
            self._as_saved(function),
        ]

    def _global(self, function: FunctionType, chain: tuple[str, ...]) -> Any:
        """As little as will do: of `options.limit` only the limit, so that other options may change."""
        name, *attributes = chain
        if chain[-1] in _DYNAMIC and (not attributes or name in ("importlib", "runpy")):
            self.unknown.add(f"a call of {chain[-1]}()")
        value = function.__globals__.get(name)  # None stands for a built-in, such as len
        for attribute in attributes:
            if isinstance(value, ModuleType):
                if owner_of_module(value) != "user":
                    break
                value = getattr(value, attribute, None)
            elif _is_data_of(value, attribute):
                value = getattr(value, attribute)
            else:
                break
        return value

    def _imported(self, function: FunctionType, name: str, members: tuple[str, ...]) -> list[Any]:
        """The user's own modules that a function imports as it runs. A library is not imported for this."""
        try:
            name = importlib.util.resolve_name(name, function.__globals__.get("__package__"))
            top = name.partition(".")[0]
            if top not in sys.modules:
                spec = importlib.util.find_spec(top)
                if spec is None or top in sys.stdlib_module_names:
                    return []
                if owner_of(spec.origin or next(iter(spec.submodule_search_locations or ()), None)) != "user":
                    return []
            elif owner_of_module(sys.modules[top]) != "user":
                return []
            module = importlib.__import__(name, fromlist=members)
        except Exception:  # whatever the user's module raises
            self.unknown.add(f"the module {name}, which cannot be imported")
            return []
        return [getattr(module, member, None) for member in members] or [module]

    def _outside(self, code: CodeType, file: str | None) -> list[Any]:
        """Note the files that `code` names beside its own, and return the environment variables that it names."""
        variables = []
        for inner in with_nested(code):
            texts = [constant for constant in inner.co_consts if isinstance(constant, str)]
            if file is not None:
                for text in texts:
                    self._note_file(text, Path(file).parent)
            if {"environ", "getenv"} & set(inner.co_names):
                variables += [
                    (text, os.environ[text]) for text in texts if text.isidentifier() and text in os.environ
                ]
        return variables

    def _as_saved(self, function: FunctionType) -> list[CodeType]:
        """Its code as its file has it. Worker processes run that, even if this one has not reloaded the file."""
        file = function.__globals__.get("__file__")
        if file != function.__code__.co_filename or function.__globals__.get("__name__") == "__main__":
            return []
        if file not in self._on_disk:
            self._on_disk[file] = []
            with contextlib.suppress(OSError, SyntaxError, ValueError):
                module = compile(Path(file).read_bytes(), file, "exec", dont_inherit=True)
                self._on_disk[file] = list(with_nested(module))
        name = function.__code__.co_qualname
        # Workers are sent lambdas and inner functions whole, and do not look them up in the file.
        return [code for code in self._on_disk[file] if code.co_qualname == name and "<" not in name]

    def _class(self, kind: type) -> list[Any]:
        module = sys.modules.get(module_name_of(kind))
        members = {name: member for name, member in vars(kind).items() if _is_member(name, member)}
        if module is None or owner_of_module(module) == "user":
            self.has_user_code = True
            return [kind.__name__, kind.__bases__, type(kind), _by_name(members)]
        # Of an installed class, only what the user has put in place of a method is of interest.
        replaced = {name: member for name, member in members.items() if _is_users_function(member)}
        return [identity_of(module_name_of(kind), kind.__qualname__), _by_name(replaced)]

    def _module(self, module: ModuleType) -> list[Any]:
        if owner_of_module(module) != "user":
            return [identity_of(module.__name__, "")]
        self.has_user_code = True
        members = {name: member for name, member in vars(module).items() if not name.startswith("__")}
        return [_by_name(members)]

    def _instance(self, value: Any) -> list[Any]:
        kind = type(value)
        state = getattr(value, "__dict__", {})
        is_users = owner_of_module(sys.modules.get(module_name_of(kind))) == "user"
        if hasattr(kind, "_fingerprint_"):
            return [kind, value._fingerprint_()]
        # As functools.cache and numba make. The rest of it is their cache.
        if "__wrapped__" in state and not is_users:
            return [kind, state["__wrapped__"]]
        try:
            if hasattr(kind, "detach") and hasattr(kind, "__array__"):  # a tensor's pickle holds its address
                return [kind, np.asarray(value.detach().cpu())]
            if isinstance(value, mujoco.MjSpec):  # which has no pickle
                return [kind, value.copy().to_xml(), dict(value.assets)]
            reduce = copyreg.dispatch_table.get(kind)
            recipe = reduce(value) if reduce else value.__reduce_ex__(4)
        except Exception:  # each library refuses in its own way
            self.unknown.add(f"an object of type {kind.__name__}")
            return [kind]
        if isinstance(recipe, str):  # an object that has a name of its own, such as np.sin
            return [kind, identity_of(module_name_of(value), recipe)]
        parts = [list(part) if isinstance(part, Iterator) else part for part in recipe]
        if len(parts) > 2 and type(parts[2]) is dict:
            parts[2] = _uncached(kind, parts[2])
        # A class may leave out of its pickle what it cannot send, and yet depend on it.
        if is_users:
            parts.append(_uncached(kind, state))
        return [kind, *parts]

    def _note_file(self, name: str, folder: Path = Path()) -> None:
        if len(name) > 4096 or not name.lower().endswith(_INPUT_SUFFIXES):
            return
        path = folder / user_path(name)
        if str(path) not in self.files and os.path.isfile(path):  # noqa: PTH113 (Path's raises on a long name)
            with contextlib.suppress(OSError), path.open("rb") as file:
                self.files[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()


def _hashed(kind: type, content: bytes) -> bytes:
    return hashlib.sha256(kind.__name__.encode() + b"\0" + content).digest()


def _by_name(members: dict[Any, Any]) -> list[tuple[Any, Any]]:
    return sorted(members.items(), key=lambda member: str(member[0]))


def _uncached(kind: type, fields: dict[Any, Any]) -> list[tuple[Any, Any]]:
    return _by_name({name: field for name, field in fields.items() if not _is_cached(kind, name)})


def _contents(cell: Any) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # a variable that has no value yet
        return []


def _is_member(name: str, member: object) -> bool:
    """Whether an entry of a class is its author's, and not Python's book-keeping."""
    if name.startswith("__") and name.endswith("__"):
        is_method = name == "__call__" or inspect.isroutine(member)
        return is_method and not name.startswith("__annotate")
    return name != "_abc_impl"


def _is_users_function(member: object) -> bool:
    if not isinstance(member, FunctionType):
        return False
    if member.__globals__.get("__name__", "").startswith("namedtuple_"):
        return False
    # The methods that @dataclass writes have no file, but have the globals of their class's module.
    return owner_of(member.__globals__.get("__file__")) == "user"


def _is_cached(kind: type, name: object) -> bool:
    return isinstance(name, str) and isinstance(
        inspect.getattr_static(kind, name, None), functools.cached_property
    )


def _is_data_of(value: object, attribute: str) -> bool:
    """Whether `value.attribute` is a stored value, which can be read without running the user's code."""
    if isinstance(value, type):
        return False
    is_widget = hasattr(type(value), "trait_names") and attribute == "value"  # a slider of ipywidgets
    return is_widget or (
        attribute in getattr(value, "__dict__", ()) and not _is_cached(type(value), attribute)
    )
