"""Paths as users type them."""

import os
from pathlib import Path


def path(typed: Path | str) -> Path:
    """With ~ as the home folder: a shell leaves it in `--out=~/run`, and Arrow would expand it."""
    return Path(os.path.expanduser(Path(typed)))  # noqa: PTH111  (pathlib raises for ~draft.toml)
