"""Compiles the kernels: every module that has a `.pxd` file of C types beside it.

Without a C compiler, or with PLANNER_INTERPRETED=1, nothing is compiled and the same modules run
interpreted. With a compiler, any compile error fails the build.
"""

import gc
import os
import re
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

PACKAGES = [*find_packages(include=["planner", "planner.*"]), "planner.domains", "planner.grammars"]

# Cython's memoryview support is most of each module's C code, so it is compiled once, here.
SHARED = "planner._cython_support"

DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # annotations are for mypy; the C types are in the .pxd files
    "infer_types": True,  # so that local variables need no declarations
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "auto_pickle": False,
    "binding": False,
    "emit_code_comments": False,
}

# These speed up calls on Python objects, which the hot loops do not make, and slow the build.
PYTHON_SHORTCUTS = [
    "CYTHON_UNPACK_METHODS",
    "CYTHON_FAST_THREAD_STATE",
    "CYTHON_USE_DICT_VERSIONS",
    "CYTHON_USE_PYLONG_INTERNALS",
    "CYTHON_USE_UNICODE_INTERNALS",
]

# Four fifths of the C code is glue, which sets a module up or serves calls from Python. No hot loop
# runs it, so GCC is told not to optimise it. Cython marks the set-up code with CYTHON_SMALL_CODE,
# and `mark_glue` marks the rest. A function that the pattern misses is only compiled more slowly.
GLUE = re.compile(
    r"^static (?!CYTHON_)(?=[\w *]*\b(?:__pyx_(?:pw|pf|tp|getprop|setprop)|__Pyx)_\w+\()",
    re.MULTILINE,
)
UNIX_FLAGS = [
    "-O2",
    "-ftree-vectorize",
    "-g0",
    "-pipe",
    '-DCYTHON_SMALL_CODE=__attribute__((cold, optimize("O0")))',
    "-Wno-attributes",  # Clang has no `optimize` attribute
]


class BuildKernels(build_ext):
    def run(self) -> None:
        if self.inplace or self.editable_mode:
            remove_extensions_in_place()
        super().run()

    def build_extensions(self) -> None:
        if not self._compiler_works():
            self.warn("no working C compiler: the planner will run interpreted, and slowly")
            self.extensions = []
            return
        flags = []
        if is_unix := self.compiler.compiler_type == "unix":
            flags = [*UNIX_FLAGS, *self._precompiled_header()]
        for extension, c_file in zip(self.extensions, translate(self.extensions), strict=True):
            extension.sources = [c_file]
            extension.define_macros += [(shortcut, "0") for shortcut in PYTHON_SHORTCUTS]
            extension.extra_compile_args = flags
            if is_unix:
                mark_glue(Path(c_file))
                if extension.name == SHARED:  # it is large, and has no inner loop of ours
                    extension.extra_compile_args = [*UNIX_FLAGS, "-O1"]
        self.parallel = os.cpu_count()
        super().build_extensions()

    def _precompiled_header(self) -> list[str]:
        """Parses Python.h once for all the kernels. Returns the flags that use the result."""
        header = Path(self.build_temp, "precompiled.h").absolute()
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text("#define PY_SSIZE_T_CLEAN\n#include <Python.h>\n")
        includes = [f"-I{folder}" for folder in self.compiler.include_dirs]
        command = [*self.compiler.compiler_so, *UNIX_FLAGS, *includes, "-x", "c-header", header]
        is_compiled = subprocess.run([*command, "-o", f"{header}.gch"]).returncode == 0
        return ["-include", str(header)] if is_compiled else []

    def _compiler_works(self) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("#include <Python.h>\n")
            try:
                self.compiler.compile([str(probe)], output_dir=folder)
            except (CCompilerError, ExecError, PlatformError):
                return False
        return True


def translate(extensions: list[Extension]) -> list[str]:
    """Runs Cython on the modules that have changed, and returns the C file of each."""
    from Cython.Build import cythonize

    gc.disable()  # the collector would take a quarter of Cython's time
    translated = cythonize(
        [Extension(each.name, list(each.sources)) for each in extensions],
        build_dir="build/cython",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
        nthreads=os.cpu_count(),
    )
    gc.enable()
    c_files = {each.name: each.sources[0] for each in translated}
    return [c_files[each.name] for each in extensions]


def mark_glue(c_file: Path) -> None:
    marked, count = GLUE.subn("static CYTHON_SMALL_CODE ", c_file.read_text(encoding="utf-8"))
    if count:
        c_file.write_text(marked, encoding="utf-8")


def remove_extensions_in_place() -> None:
    """An extension that an earlier build left in the checkout would win over its source."""
    for extension in Path("planner").rglob(f"*{EXTENSION_SUFFIXES[0]}"):
        extension.unlink()


def kernels() -> list[Extension]:
    if os.environ.get("PLANNER_INTERPRETED") == "1":
        if "editable_wheel" in sys.argv:  # `BuildKernels` does not run when there is no kernel
            remove_extensions_in_place()
        return []
    modules = [
        Extension(".".join(types.with_suffix("").parts), [str(types.with_suffix(".py"))])
        for types in sorted(Path("planner").rglob("*.pxd"))
    ]
    return [Extension(SHARED, sources=[]), *modules]


if __name__ == "__main__":
    setup(packages=PACKAGES, ext_modules=kernels(), cmdclass={"build_ext": BuildKernels})
