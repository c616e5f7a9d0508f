"""The folders that ship beside the code: `schemas`, `hooks` and `skills`."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def bundled(folder: str) -> Path:
    """The wheel carries them inside the package; a checkout has them at its top level."""
    packaged = _PACKAGE / "bundled" / folder
    return packaged if packaged.is_dir() else _PACKAGE.parent / folder
