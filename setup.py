"""Compiles the kernels: every module that has a `.pxd` file of C types beside it.

Without a C compiler, or with PLANNER_INTERPRETED=1, nothing is compiled and the same modules run
interpreted. With a compiler, any compile error fails the build.
"""

import os
import tempfile
from pathlib import Path

from Cython.Build import cythonize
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
}

# These speed up calls on Python objects, which the hot loops do not make, and slow the build.
PYTHON_SHORTCUTS = [
    "CYTHON_UNPACK_METHODS",
    "CYTHON_FAST_THREAD_STATE",
    "CYTHON_USE_DICT_VERSIONS",
    "CYTHON_USE_PYLONG_INTERNALS",
    "CYTHON_USE_UNICODE_INTERNALS",
]


class BuildKernels(build_ext):
    def build_extensions(self) -> None:
        if not self._compiler_works():
            self.warn("no working C compiler: the planner will run interpreted, and slowly")
            self.extensions = []
            return
        if self.compiler.compiler_type == "unix":
            for extension in self.extensions:
                extension.extra_compile_args = ["-O2", "-ftree-vectorize", "-g0"]
        for extension in self.extensions:
            extension.define_macros += [(shortcut, "0") for shortcut in PYTHON_SHORTCUTS]
        self.parallel = os.cpu_count()
        super().build_extensions()

    def _compiler_works(self) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("#include <Python.h>\n")
            try:
                self.compiler.compile([str(probe)], output_dir=folder)
            except (CCompilerError, ExecError, PlatformError):
                return False
        return True


def kernels() -> list[Extension]:
    if os.environ.get("PLANNER_INTERPRETED") == "1":
        return []
    modules = [
        Extension(".".join(types.with_suffix("").parts), [str(types.with_suffix(".py"))])
        for types in sorted(Path("planner").rglob("*.pxd"))
    ]
    return cythonize(
        [*modules, Extension(SHARED, sources=[])],
        build_dir="build/cython",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
        nthreads=os.cpu_count(),
    )


if __name__ == "__main__":
    setup(packages=PACKAGES, ext_modules=kernels(), cmdclass={"build_ext": BuildKernels})
