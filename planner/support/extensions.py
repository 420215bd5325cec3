"""Finds the planner's own modules, and keeps a compiled kernel that is out of date from running.

Python prefers an extension to the `.py` file beside it. In a checkout that would run old code after
every edit or pull. An installed package cannot be out of date, and is not checked.
"""

import os
import warnings
from collections.abc import Sequence
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    ModuleSpec,
    SourceFileLoader,
)

_EXTENSION, _PACKAGE = EXTENSION_SUFFIXES[0], f"{os.sep}__init__.py"


class Finder:
    """Goes straight to the file of a module, where Python's own finder lists each folder first.

    The kernels call each other through C, so they cannot be compiled only in part. If one in the
    `checkout` is stale, all run interpreted. That is checked when the first is imported.
    """

    def __init__(self, checkout: str | None = None, compiled: bool = True) -> None:
        self._unchecked, self._compiled = checkout, compiled

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: object = None
    ) -> ModuleSpec | None:
        if not (path and name.startswith("planner.")):
            return None
        stem = path[0] + os.sep + name.rpartition(".")[2]
        for ending in (_EXTENSION, ".py", _PACKAGE):
            file, is_kernel = stem + ending, ending == _EXTENSION
            if os.access(file, os.F_OK) and (not is_kernel or self._takes_kernels()):
                loader = (ExtensionFileLoader if is_kernel else SourceFileLoader)(name, file)
                spec = ModuleSpec(name, loader, origin=file)
                spec.has_location = True
                spec.submodule_search_locations = [stem] if ending == _PACKAGE else None
                return spec
        return None

    def _takes_kernels(self) -> bool:
        if self._unchecked and self._compiled and (stale := _stale_source(self._unchecked)):
            self._compiled = False
            message = (
                f"{stale} has changed since it was compiled, so the planner runs interpreted, and"
                " slowly. Install it again: pip install -e ."
            )
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        self._unchecked = None
        return self._compiled


def _stale_source(package: str) -> str | None:
    """Returns a source that is newer than its extension, or that has lost or gained its `.pxd`."""
    folders = [package]
    for folder in folders:
        names = os.listdir(folder)  # noqa: PTH208 (pathlib is slow to import)
        for name in names:
            module, _, ending = name.partition(".")
            stem = f"{folder}{os.sep}{module}"
            if not ending and name != "__pycache__" and os.path.isdir(stem):  # noqa: PTH112
                folders.append(stem)
            elif (ending == "pxd" or name.endswith(_EXTENSION)) and f"{module}.py" in names:
                is_whole = f"{module}.pxd" in names and module + _EXTENSION in names
                if not is_whole or (ending == "pxd" and _is_outdated(stem)):
                    return f"{stem}.py"
    return None


def _is_outdated(stem: str) -> bool:
    built, *sources = (os.path.getmtime(stem + end) for end in (_EXTENSION, ".py", ".pxd"))  # noqa: PTH204
    return built < max(sources)
