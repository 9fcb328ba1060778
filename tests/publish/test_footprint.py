"""A command writes nothing outside the arena and the site."""

import os

import pytest

from tests.arenas import PLACINGS, shell
from tests.harvest.yards import paid_match

USER_FOLDERS = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "TMPDIR", "TEMP")


@pytest.mark.parametrize(
    "command",
    [
        ["harvest", "../engine"],
        ["build", "--bootstrap", "0", "-o", "../public/site"],
    ],
    ids=["harvest", "build"],
)
def test_no_other_folder_is_touched(yard, command):
    yard.stocked().harvest()
    yard.matches(paid_match("m1"), paid_match("m2"))
    untouched = [yard.folder / name for name in (*USER_FOLDERS, "public")]
    for folder in (*untouched, yard.folder / "public/site"):
        folder.mkdir()
    # A folder's date also shows a file that came and went, such as a lock.
    untouched += [yard.folder, yard.engine]
    for folder in untouched:
        os.utime(folder, (0, 0))
    environment = os.environ | {name: str(yard.folder / name) for name in USER_FOLDERS}
    shell(yard.arena, *PLACINGS, *command, env=environment)
    assert [folder.name for folder in untouched if folder.stat().st_mtime] == []
