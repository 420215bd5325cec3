"""The folders of data that come with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def shipped(folder: str) -> Path:
    """Returns `grammars` or `domains`, which is in an installed package and beside it in a
    checkout.
    """
    return _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parent / folder
