"""A symbolic link must not carry a file from elsewhere on the machine into a site."""

import os
from pathlib import Path

from placings.report import Report


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def may_read(path: Path, folder: Path, report: Report) -> bool:
    if not (inside := is_inside(path, folder)):
        report.warn(f"Did not read {path}: it links to outside {folder}. Copy it in to use it.")
    return inside
