"""Keeps a compiled kernel that is out of date from running in place of its source.

Python prefers an extension to the `.py` file beside it. In a checkout that would run old code after
every edit or pull. An installed package cannot be out of date, and is not checked.
"""

import os
import sys
import warnings
from importlib.machinery import EXTENSION_SUFFIXES, SOURCE_SUFFIXES, FileFinder, SourceFileLoader


def prefer_newer_sources(package: str) -> None:
    """If an extension in this folder is stale, warns and has every kernel run interpreted.

    The kernels call each other through C, so they cannot be compiled only in part.
    """
    if stale := _stale_source(package):
        message = (
            f"{stale} has changed since it was compiled, so the planner runs interpreted, and"
            " slowly. Install it again: pip install -e ."
        )
        warnings.warn(message, RuntimeWarning, stacklevel=2)
        ignore_extensions(package)


def ignore_extensions(package: str) -> None:
    """Has the modules in this folder and below it imported from their sources."""
    for folder, _, _ in os.walk(package):
        sys.path_importer_cache[folder] = FileFinder(folder, (SourceFileLoader, SOURCE_SUFFIXES))


def _stale_source(package: str) -> str | None:
    """Returns a source that is newer than its extension, or that has lost or gained its `.pxd`."""
    suffix, uncompiled, is_compiled = EXTENSION_SUFFIXES[0], None, False
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for module in (name.removesuffix(".py") for name in names if name.endswith(".py")):
            stem, has_types = f"{folder}{os.sep}{module}", f"{module}.pxd" in names
            if module + suffix in names:
                is_compiled = True
                if not has_types or _is_outdated(stem, suffix):
                    return f"{stem}.py"
            elif has_types:
                uncompiled = f"{stem}.py"
    return uncompiled if is_compiled else None


def _is_outdated(stem: str, suffix: str) -> bool:
    built, *sources = (os.path.getmtime(stem + ending) for ending in (suffix, ".py", ".pxd"))  # noqa: PTH204
    return built < max(sources)
