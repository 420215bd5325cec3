"""The folders of data that come with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def shipped(folder: str) -> Path:
    """Returns `grammars` or `domains`, which is in an installed package and beside it in a
    checkout.
    """
    return _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parent / folder


def shipped_domain(name: str) -> str:
    """Returns the text of one of the PDDL domains that come with the package."""
    return (shipped("domains") / f"{name}.pddl").read_text(encoding="utf-8")
