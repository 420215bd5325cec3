"""Writing a file so that a reader finds the old one or the new one, never a part."""

import os
from pathlib import Path


def replace_file(path: Path, text: str) -> None:
    """Writes UTF-8 text with "\\n" line ends. A device or a pipe is written to, not replaced."""
    if path.exists() and not path.is_file():
        path.write_bytes(text.encode())
        return
    target = path.resolve()
    temporary = target.with_name(f".planner-{os.urandom(6).hex()}.tmp")
    try:
        temporary.write_bytes(text.encode())
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
