"""Whose a piece of code is, and what a function's compiled code does and refers to."""

from __future__ import annotations

import dis
import functools
import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Literal

Owner = Literal["labkit", "library", "user"]

_LABKIT = Path(__file__).resolve().parent
#: These parts of labkit show results, and make none.
_SHOWING = ("cli", "course", "labs", "plots", "teaching")
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_CALLING_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR | inspect.CO_COROUTINE


@functools.cache
def owner_of(file: str | None) -> Owner:
    """Whose the code in `file` is. Code with no file was typed into a notebook, so it is the user's."""
    if file is None:
        return "user"
    path = Path(file).resolve()
    if path.is_relative_to(_LABKIT):
        package = path.relative_to(_LABKIT).parts[0]
        if package == "_bundled":  # the lessons
            return "user"
        return "library" if package in _SHOWING else "labkit"
    installed = any(path.is_relative_to(Path(folder).resolve()) for folder in _INSTALLED)
    return "library" if installed else "user"


def module_name_of(value: object) -> str:
    name = getattr(value, "__module__", None)
    return name if isinstance(name, str) else "builtins"  # compiled code may name none


def owner_of_module(module: ModuleType | None) -> Owner:
    if module is None:
        return "user"
    if module.__name__.partition(".")[0] in sys.stdlib_module_names and "__file__" not in vars(module):
        return "library"
    if module.__name__.startswith("_cython_"):  # holds the types that compiled libraries share
        return "library"
    folders = vars(module).get("__path__") or ()
    file = vars(module).get("__file__") or next(iter(folders), None)
    parent = module.__name__.rpartition(".")[0]
    if file is None and parent:  # made by a compiled library
        return owner_of_module(sys.modules.get(parent))
    return owner_of(file)


def identity_of(module_name: str, name: str) -> tuple[str, ...]:
    """What stands for installed code: its name, and for a library its version and its file's digest."""
    package = module_name.partition(".")[0]
    module = sys.modules.get(module_name)
    if module is None or package in sys.stdlib_module_names or owner_of_module(module) == "labkit":
        return (module_name, name)
    # numpy and scipy are in nearly every value, as arrays, and keep their results from version to version.
    if package in ("numpy", "scipy"):
        return (module_name, name)
    version = vars(sys.modules.get(package, module)).get("__version__", "")
    return (module_name, name, str(version), _source_digest(vars(module).get("__file__")))


@functools.cache
def _source_digest(file: str | None) -> str:
    if file is None or not file.endswith(".py") or not Path(file).is_file():
        return ""
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def labkit_digest() -> str:
    """Of the source files that make labkit's results, as they are on disk."""
    digest = hashlib.sha256()
    files = sorted(path.relative_to(_LABKIT).as_posix() for path in _LABKIT.rglob("*.py"))
    for name in files:
        hidden = name.startswith(".") or "/." in name  # an editor's copy, as in .ipynb_checkpoints
        if not hidden and owner_of(str(_LABKIT / name)) == "labkit":
            source = (_LABKIT / name).read_bytes().replace(b"\r\n", b"\n")
            digest.update(name.encode() + b"\0" + source + b"\0")
    return digest.hexdigest()


def behaviour(code: CodeType) -> tuple[Any, ...]:
    """What `code` does, without its file, line numbers, comments or docstring.

    The compiled code is what runs. The source may have been edited since, and a notebook cell has no file.
    """
    steps = []
    for instruction in dis.get_instructions(code):
        if instruction.opcode in dis.hasconst:
            assert instruction.arg is not None
            steps.append((instruction.opname, code.co_consts[instruction.arg]))
        else:
            steps.append((instruction.opname, instruction.arg))
    counts = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount)
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars)
    return counts, code.co_flags & _CALLING_FLAGS, names, code.co_exceptiontable, steps


def with_nested(code: CodeType) -> Iterator[CodeType]:
    """`code`, and that of every function, class and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_nested(constant)


def globals_read(code: CodeType) -> list[tuple[str, ...]]:
    """Each global name that `code` reads, with the attributes after it: `np.linalg.norm` gives three names."""
    chains: list[list[str]] = []
    for inner in with_nested(code):
        in_chain = False
        for instruction in dis.get_instructions(inner):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                chains.append([instruction.argval])
                in_chain = True
            elif in_chain and instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                chains[-1].append(instruction.argval)
            elif instruction.opname != "EXTENDED_ARG":
                in_chain = False
    return sorted({tuple(chain) for chain in chains})


def imports_in(code: CodeType) -> list[tuple[str, tuple[str, ...]]]:
    """For each import statement inside `code`: the module, with any leading dots, and the names after `import`."""
    imports = []
    for inner in with_nested(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        # Python loads the number of dots, then the names, and then imports.
        for dots, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                imports.append(("." * dots.argval + step.argval, names.argval or ()))
    return imports
