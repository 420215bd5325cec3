"""Whether the kernels that are loaded were compiled."""

from planner.support import meter

IS_COMPILED = not meter.__file__.endswith(".py")

WHY_INTERPRETED = (
    "the kernels are not compiled. Install again, with a C compiler and Python's headers"
)


def version() -> str:
    from importlib import metadata

    return metadata.version("planner-pddl")


def description() -> str:
    """Returns the version and the build, as in "planner 0.1.0 (compiled)"."""
    return f"planner {version()} ({'compiled' if IS_COMPILED else 'interpreted'})"
