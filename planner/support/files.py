"""Writing a file so that a reader finds the old one or the new one, never a part."""

import os
from pathlib import Path


def replace_file(path: Path, text: str | bytes) -> None:
    """Writes UTF-8 text with "\\n" line ends. A device or a pipe is written to, not replaced."""
    data = text.encode() if isinstance(text, str) else text
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    target = path.resolve()
    temporary = target.with_name(f".planner-{os.urandom(6).hex()}.tmp")
    try:
        temporary.write_bytes(data)
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
