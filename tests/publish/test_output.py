import errno
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path

import pytest

from placings import PlacingsError
from placings.publish.output import claim
from placings.support import files
from tests.arenas import ROOT, games, lines, run
from tests.folders import contents, fill
from tests.platforms import posix

MANIFEST = ".placings-site.json"
NOBODY = 65534
OLD = {"index.html": b"old", "api/a.json": b"old", "api/gone.json": b"old", "gone/x/i.html": b"old"}
NEW = {"index.html": b"new", "api/a.json": b"new", "added/i.html": b"new"}
FOREIGN = {"CNAME": b"a.test", ".git/refs/main": b"1", "api/mine.txt": b"2", "gone/kept": b"3"}

# Writes NEW, and dies by SIGKILL just before its nth use of the operating system.
KILLED_BUILD = f"""
import itertools, os, signal, sys, filelock
from pathlib import Path
from placings.publish import output
for line in sys.stdin:
    out, n = line.rsplit(" ", 1)
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        continue
    steps = itertools.count()
    def step(event, args):
        if event.startswith(("open", "os.")) and next(steps) == int(n):
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(step)
    with output.claim(Path(out), []) as write:
        write({NEW!r}.items(), "")
    os._exit(0)
"""


def write_site(files, out, inputs):
    with claim(out, inputs) as write:
        write(files, "")


def shown(out):
    return {path: data for path, data in contents(out).items() if path != MANIFEST}


def old_site(parent):
    write_site(OLD.items(), parent / "site", [])
    return fill(parent / "site", FOREIGN)


@pytest.fixture
def out(tmp_path):
    return old_site(tmp_path)


@pytest.fixture
def home():
    """A folder that another user can reach, as pytest's own are not."""
    if sys.platform == "win32":
        pytest.skip("needs POSIX permissions")
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def ordinary_user(home, but=()):
    """Permissions do not bind root, so root gives `home` to another user and acts as that one."""
    if os.getuid() != 0:
        if but:
            pytest.skip("only root can make files of two owners")
        yield
        return
    for path in {home, *home.rglob("*")} - set(but):
        os.lchown(path, NOBODY, -1)
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


@posix
def test_a_build_replaces_its_own_files_and_keeps_the_rest(out):
    (out / "api/link").symlink_to("../.git")
    (out / "api/empty").mkdir()
    folders = out.stat().st_ino, (out / ".git").stat().st_ino
    write_site(NEW.items(), out, [])
    assert shown(out) == NEW | FOREIGN
    assert not (out / "gone/x").exists()
    assert str((out / "api/link").readlink()) == "../.git"
    assert (out / "api/empty").is_dir()
    assert (out.stat().st_ino, (out / ".git").stat().st_ino) == folders
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("error", [PlacingsError("bad"), KeyboardInterrupt(), OSError(28, "Full")])
def test_a_failed_build_changes_nothing(out, error):
    def failing():
        yield from NEW.items()
        raise error

    before = contents(out.parent)
    with pytest.raises((PlacingsError, KeyboardInterrupt)):
        write_site(failing(), out, [])
    assert contents(out.parent) == before


@pytest.mark.parametrize("mode", [0o555, 0o000], ids=oct)
def test_read_only_folders_break_neither_this_build_nor_the_next(home, mode):
    mine = {"api/mine/notes": b"4"}
    out = fill(old_site(home), mine)
    with ordinary_user(home):
        (out / "api/mine").chmod(0o555)
        for folder in ("api", "gone/x", "gone"):
            (out / folder).chmod(mode)
        for site in (NEW, OLD):
            write_site(site.items(), out, [])
            assert shown(out) == site | FOREIGN | mine
            assert list(home.iterdir()) == [out]


def test_the_command_exits_0_over_a_read_only_folder(home):
    fill(home, {"games.jsonl": lines(games(5)), "placings.yml": "bootstrap: 0"})
    assert run(home, "build").exit_code == 0
    # The other user may not be able to return to the current folder, so it is not left.
    with chdir(home), ordinary_user(home):
        if not os.access(ROOT / "templates", os.R_OK):
            pytest.skip("another user cannot read this checkout")
        (home / "_site/api").chmod(0o555)
        for total in (6, 7):
            result = run(fill(home, {"games.jsonl": lines(games(total))}), "build")
            assert result.exit_code == 0, result.output
            assert len((home / "_site/api/games.jsonl").read_bytes().splitlines()) == total


@pytest.mark.parametrize("folder", ["api", "gone/x"])
def test_a_site_folder_of_another_user_stops_the_build_before_any_change(home, folder):
    out = old_site(home)
    before = contents(home)
    with ordinary_user(home, but=[out / folder]), pytest.raises(PlacingsError, match=folder):
        write_site(NEW.items(), out, [])
    assert contents(home) == before


def test_what_cannot_be_deleted_stops_no_build(home):
    theirs = {"api/theirs/notes": b"4"}
    out = fill(old_site(home), theirs)
    with ordinary_user(home, but=[out / "api/theirs"]):
        for site in (NEW, OLD, NEW):
            write_site(site.items(), out, [])
            published = {path: data for path, data in shown(out).items() if "-work/" not in path}
            assert published == site | FOREIGN | theirs
    write_site(NEW.items(), out, [])
    assert shown(out) == NEW | FOREIGN | theirs
    assert list(home.iterdir()) == [out]


def test_whichever_move_is_refused_the_outcome_tells_the_truth(tmp_path, monkeypatch):
    """As on Windows, where a file that is open cannot be moved, or deleted after a copy."""
    outcomes = set()

    def refusing(real):
        def call(source, *rest, **options):
            if Path(source).name == held:
                raise PermissionError(errno.EACCES, "In use")
            return real(source, *rest, **options)

        return call

    for held in ("added", "api", "index.html", "i.html", MANIFEST):
        out = old_site(tmp_path / held)
        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink"):
                patch.setattr(os, name, refusing(getattr(os, name)))
            try:
                write_site(NEW.items(), out, [])
            except PlacingsError:
                assert shown(out).items() >= (OLD | FOREIGN).items()
                assert not (out / "added").exists()
            else:
                assert shown(out).items() >= (NEW | FOREIGN).items()
                outcomes.add(held)
        write_site(NEW.items(), out, [])
        assert shown(out) == NEW | FOREIGN
    assert outcomes >= {"i.html"}


def test_folders_that_cannot_be_renamed_are_copied(out, monkeypatch):
    """As in a container, where the old site is part of the image."""
    real = os.replace

    def replace(source, target):
        if Path(source).is_dir():
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    write_site(NEW.items(), out, [])
    assert shown(out) == NEW | FOREIGN


def test_a_failed_first_build_leaves_no_folders(tmp_path):
    with pytest.raises(PlacingsError, match="cannot be a file of a site"):
        write_site([("../escaped", b"")], tmp_path / "a/b/site", [])
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_build_killed_at_any_step(tmp_path):
    seen = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLED_BUILD], **pipes) as builder:
        for step in count():
            out = old_site(tmp_path / str(step))
            print(out, step, file=builder.stdin, flush=True)
            if (status := int(builder.stdout.readline())) == 0:
                break
            assert status == -signal.SIGKILL
            assert shown(out).items() >= FOREIGN.items()
            with claim(out, []):
                pass
            seen.append([OLD | FOREIGN, NEW | FOREIGN].index(shown(out)))
            write_site(NEW.items(), out, [])
            assert shown(out) == NEW | FOREIGN
            assert list(out.parent.iterdir()) == [out]
    assert seen == sorted(seen)
    assert min(seen.count(0), seen.count(1)) > 10


def test_builds_take_turns(tmp_path):
    out, inside, overlaps = old_site(tmp_path), [], []

    def build(number):
        for _ in range(3):
            with claim(out, []) as write:
                inside.append(number)
                write([(f"{n}/page", b"%d" % number) for n in range(30)], "")
                overlaps.append(len(inside))
                inside.remove(number)

    builds = [threading.Thread(target=build, args=[number]) for number in range(4)]
    for thread in builds:
        thread.start()
    for thread in builds:
        thread.join()
    assert overlaps == [1] * 12
    assert len({data for path, data in shown(out).items() if path not in FOREIGN}) == 1
    assert list(tmp_path.iterdir()) == [out]


def test_a_build_does_not_wait_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "WAIT_SECONDS", 0.1)
    out = old_site(tmp_path)
    with claim(out, []), pytest.raises(PlacingsError, match="another build"):
        write_site(NEW.items(), out, [])


@pytest.mark.parametrize("path", ["added/i.html", "added", "added/i.html/below"])
def test_others_files_are_never_overwritten(out, path):
    before = contents(fill(out, {path: b"mine"}))
    with pytest.raises(PlacingsError, match=r"did not write, in its way: 'added"):
        write_site(NEW.items(), out, [])
    assert contents(out) == before


@posix
def test_an_edited_manifest_deletes_nothing_outside(out):
    outside = fill(out.parent / "outside", {"file": b"mine"})
    (out / "link").symlink_to(outside)
    files = [*OLD, "../outside/file", str(outside / "file"), "link/file"]
    (out / MANIFEST).write_text(json.dumps({"files": files}))
    write_site(NEW.items(), out, [])
    assert contents(outside) == {"file": b"mine"}


@posix
def test_clearing_the_old_site_follows_no_link(out):
    outside = fill(out.parent / "outside", {"inner/file": b"mine"})
    (out / "api/link").symlink_to(outside)
    write_site(NEW.items(), out, [])
    assert contents(outside) == {"inner/file": b"mine"}
    assert sorted(out.parent.iterdir()) == [outside, out]


@posix
def test_refused_folders(tmp_path):
    fill(tmp_path, {"notes/todo.txt": "x", "file": "x"})
    games = fill(old_site(tmp_path), {"games.csv": "x"}) / "games.csv"
    (tmp_path / "link.csv").symlink_to(games)
    before = contents(tmp_path)
    for name, inputs, message in [
        ("notes", [], "did not make it: it holds 'todo.txt'"),
        ("file", [], "is a file"),
        ("file/site", [], "cannot be written"),
        ("site", [games], "holds an input"),
        ("site", [tmp_path / "link.csv"], "holds an input"),
    ]:
        with pytest.raises(PlacingsError, match=message):
            write_site(NEW.items(), tmp_path / name, inputs)
    assert contents(tmp_path) == before


@posix
def test_a_fresh_pages_checkout_counts_as_empty_and_a_link_to_it_stays_a_link(tmp_path):
    kept = {"CNAME": b"a.test", ".git": b"gitdir: elsewhere"}
    (tmp_path / "link").symlink_to(fill(tmp_path / "pages", kept))
    write_site(NEW.items(), tmp_path / "link", [])
    assert shown(tmp_path / "pages") == NEW | kept
    assert (tmp_path / "link").is_symlink()


def test_the_build_stops_before_the_site_is_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr("placings.support.limits.SITE_BYTES", 100)
    out = old_site(tmp_path)
    with pytest.raises(PlacingsError, match=r"1 GB.*endless"):
        write_site([("endless", (b"x" for _ in count()))], out, [])
    assert shown(out) == OLD | FOREIGN
    write_site([("a", b"x" * 60), ("b", [b"x" * 20] * 2)], out, [])
    assert shown(out)["b"] == b"x" * 40
