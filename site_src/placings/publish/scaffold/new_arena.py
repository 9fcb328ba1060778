"""A new arena folder: settings, games, and the workflow that publishes it."""

import json
import os
import platform
import random
import re
import shlex
from dataclasses import dataclass
from importlib.resources import files
from itertools import filterfalse
from pathlib import Path
from typing import Literal

from placings.arena import GAMES_FILE, SETTINGS_FILE, Arena
from placings.errors import PlacingsError, Problem
from placings.games.transcripts import STORED_FILES
from placings.publish.build import OUT, input_paths
from placings.publish.install_source import install_source
from placings.publish.lost_games import SAMPLE_ID
from placings.publish.scaffold.first_games import (
    FirstGames,
    from_files,
    from_form,
    from_url,
    publishable,
)
from placings.readers import local_files
from placings.readers.file import Change, changed
from placings.readers.paths import split_sheet
from placings.settings import Settings
from placings.settings.editing import with_settings
from placings.settings.types import MAPPING
from placings.support.files import is_inside, path_from
from placings.support.git import ask_git
from placings.support.report import Report
from placings.support.secrets import VARIABLE
from placings.support.urls import is_url
from placings.support.wording import listed

WORKFLOW = ".github/workflows/leaderboard.yml"
Kind = Literal["plain", "ladder", "form"]  # where results come from: files, issues or a sheet
_IGNORE = ".gitignore"
_LADDER_GAMES = "games"
_LINK_TO_FORM = """\
          form="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/issues/new?template=result.yml"
          args+=(--submit-url "$form")
"""
_SCHEDULE = """\
  # Pull the games every hour. GitHub pauses this after 60 days with no activity in the repository.
  schedule:
    - cron: "17 * * * *"
"""
_SAMPLE_STRENGTHS = {
    "Sample Heron": 6,
    "Sample Lynx": 4,
    "Sample Otter": 2,
    "Sample Wren": 1.5,
    "Sample Newt": 1,
}


@dataclass(frozen=True)
class Started:
    """What `init` did, and the steps that are left to the operator."""

    written: list[Path]
    kept: list[Path]
    steps: list[str]

    def __str__(self) -> str:
        lines = [f"Wrote {path}" for path in self.written]
        lines += [f"Kept {path}, which was already there" for path in self.kept]
        steps = (f"  {number}. {step}" for number, step in enumerate(self.steps, 1))
        return "\n".join([*lines, "", "Next:", *steps])


def start_arena(
    folder: Path,
    games: str | None,
    source: str | None,
    can_change: bool,
    report: Report,
    reading: Change,
    kind: Kind,
) -> Started:
    """Write the files that `folder` lacks. None that is there is changed.

    `reading` is the settings that read `games`.
    """
    settings_file = folder / SETTINGS_FILE
    if settings_file.exists() and games:
        fix = "Set `games:` in it yourself, and run init without --games."
        raise PlacingsError(Problem("is there, and is never changed", str(settings_file), fix=fix))
    first = _first_games(folder, games, reading, kind, report)
    secrets = sorted(set(VARIABLE.findall(first.setting)))
    ignored = [f"{OUT}/", ".venv/", *map(_ignore_rule, first.private)]
    drift = "auto" if can_change else "0"
    text = _starter("placings.yml", TITLE=_title(folder), GAMES=_scalar(first.setting), DRIFT=drift)
    saved = {"guess": False} if kind == "ladder" else reading
    if first.is_converted:  # the copy is in the placings format, and needs no mapping
        saved = {key: value for key, value in saved.items() if key not in MAPPING}
    if saved:
        heading = "\n# How the games are read. docs/reading.md explains each key.\n"
        text += (heading + with_settings("", saved)).encode(errors="replace")
    installed_from = install_source(source, report)
    contents = first.files | {
        SETTINGS_FILE: text,
        _IGNORE: "".join(f"{rule}\n" for rule in ignored).encode(errors="replace"),
        WORKFLOW: _workflow(installed_from, first.setting, secrets, kind),
    }
    ladder_files = _ladder_files(installed_from) if kind == "ladder" else {}
    contents |= ladder_files
    written = _write_missing(folder, contents)
    kept = [folder / name for name in (*first.private, *contents) if folder / name not in written]
    has_samples = first.files.get(GAMES_FILE) == _samples()
    to_commit = [*_to_commit(folder, report), *ladder_files]
    if STORED_FILES in first.private:  # whatever an earlier .gitignore says
        to_commit = [path for path in to_commit if not STORED_FILES.startswith(f"{path}/")]
    steps = _steps(folder, has_samples, secrets, first.private, to_commit)
    if kind == "ladder" and settings_file not in written:
        link = "`submit_url` to REPOSITORY_URL/issues/new?template=result.yml"
        steps.insert(0, f"In {settings_file}, add `{_LADDER_GAMES}` to `games`, and set {link}.")
    if kind == "form":
        steps.insert(0, f"In {settings_file}, set `submit_url` to the form's own link.")
    # There may be thousands of transcripts, so their folder stands for them.
    named = dict.fromkeys(path.parent if path.match(STORED_FILES) else path for path in written)
    return Started(list(named), [path for path in kept if path.exists()], steps)


def _first_games(
    folder: Path, games: str | None, reading: Change, kind: Kind, report: Report
) -> FirstGames:
    if kind == "ladder":
        return FirstGames(_LADDER_GAMES)
    if (folder / SETTINGS_FILE).exists():
        return FirstGames(GAMES_FILE)
    if games is None and not (folder / GAMES_FILE).exists():
        return FirstGames(GAMES_FILE, {GAMES_FILE: _samples()})
    games = games or str(folder / GAMES_FILE)
    if kind == "form":
        return from_form(changed(Settings(), reading), report)
    if is_url(games):
        return from_url(games, report)
    return from_files(folder, games, changed(Settings(), reading), report)


def _ladder_files(source: str) -> dict[str, bytes]:
    return {
        f"{_LADDER_GAMES}/README.md": _starter("games-readme.md"),
        ".github/ISSUE_TEMPLATE/result.yml": _starter("result-form.yml"),
        ".github/workflows/result.yml": _starter("result.yml", SOURCE=_scalar(source)),
    }


def _to_commit(folder: Path, report: Report) -> list[str]:
    """The paths to `git add`: the arena's inputs, except those that may hold private data."""
    arena = Arena.open(folder)
    paths = [*input_paths(arena), folder / _IGNORE, folder / WORKFLOW]
    for table in filter(Path.exists, local_files(arena.settings.profiles, folder)):
        paths = [path for path in paths if path != table]
        report.warn(
            f"{table.name} may have columns that the site would not publish, so it is left out of "
            "the commit. The build needs it: once it holds nothing private, `git add` it."
        )
    for source in filterfalse(is_url, arena.sources):
        games, unpublished = publishable(source, arena.settings, folder)
        files = [file for file in local_files(source, folder) if file.exists()]
        if files and (games is None or unpublished):
            paths = [path for path in paths if path not in files]
            why = "cannot be read yet: see `placings check`"
            if unpublished:
                why = f"holds {listed(unpublished)}, which the site would not publish"
            report.warn(
                f"{source} {why}. "
                "It is left out of the commit. Once it holds nothing private, `git add -f` it."
            )
    inside = (path for path in paths if path.exists() and is_inside(path, folder))
    return list(dict.fromkeys(path_from(folder, path).as_posix() for path in inside))


def _ignore_rule(source: str) -> str:
    return "/" + re.sub(r"[\[\]\\]", r"\\\g<0>", split_sheet(source)[0])


def _samples() -> bytes:
    chance, lines = random.Random(1), []
    for number in range(1, 31):
        table = chance.sample(sorted(_SAMPLE_STRENGTHS), 3)
        table.sort(key=lambda player: chance.expovariate(_SAMPLE_STRENGTHS[player]))
        game = {
            "id": f"{SAMPLE_ID}{number}",
            "finished_at": f"2026-09-{number:02}T12:00:00Z",
            "seats": [{"player": player, "place": n} for n, player in enumerate(table, 1)],
            "tags": {"data": "simulated"},
        }
        lines.append(f"{json.dumps(game)}\n")
    return "".join(lines).encode()


def _title(folder: Path) -> str:
    words = re.sub(r"[-_\s]+", " ", folder.resolve().name).strip() or "Leaderboard"
    return _scalar(words[0].upper() + words[1:])


def _workflow(source: str, games: str, secrets: list[str], kind: Kind) -> bytes:
    variables = "".join(f"          {name}: ${{{{ secrets.{name} }}}}\n" for name in secrets)
    hint = "          # GAMES_TOKEN: ${{ secrets.GAMES_TOKEN }}   # if the settings use it\n"
    schedule = _SCHEDULE if is_url(games) else ""
    return _starter(
        "pages.yml",
        SOURCE=_scalar(source),
        SCHEDULE=schedule,
        SECRETS=variables or hint,
        FORM=_LINK_TO_FORM if kind == "ladder" else "",
    )


def _starter(name: str, **values: str) -> bytes:
    """A starter file with each @NAME@ filled in. One that is alone on its line stands for lines."""
    text = (files(__package__) / "starter" / name).read_text(encoding="utf-8")
    pattern = r"(?m)^@([A-Z]+)@\n|@([A-Z]+)@"
    filled = re.sub(pattern, lambda match: values[match[1] or match[2]], text)
    return filled.encode(errors="replace")


def _scalar(text: str) -> str:
    """The text as a YAML value, in quotes only if it needs them."""
    plain = re.fullmatch(r"\w[\w ./+-]*(?<! )", text) and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)


def _write_missing(folder: Path, contents: dict[str, bytes]) -> list[Path]:
    """Write the files that are not there, all or none, and return their paths."""
    written: list[Path] = []
    try:
        for name, content in contents.items():
            path = folder / name
            if not os.path.lexists(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    written.append(path)
                    file.write(content)
    except OSError as error:
        for path in written:
            path.unlink()
        message, fix = f"cannot be written ({error.strerror})", "Choose another folder."
        raise PlacingsError(Problem(message, str(error.filename or folder), fix=fix)) from None
    return written


def _steps(
    folder: Path, has_samples: bool, secrets: list[str], private: list[str], to_commit: list[str]
) -> list[str]:
    """What the operator has still to do to publish the arena."""
    here = folder.resolve() == Path.cwd()
    enter = [] if here else [f"cd {_quoted(str(folder))}"]
    steps = []
    if has_samples:
        steps.append(f"Replace the simulated games in {folder / GAMES_FILE} with your first.")
    if secrets:
        where = "in your shell, and in the repository's Settings > Secrets and variables > Actions"
        steps.append(f"Set {', '.join(secrets)} {where}.")
    steps.append(_commands("Preview the site:", *enter, "placings serve"))
    ignore = folder / _IGNORE
    rules = ignore.read_text(errors="replace") if ignore.is_file() else ""
    needed = [f"{OUT}/", *map(_ignore_rule, private)]
    if lacking := [rule for rule in needed if rule.strip("/") not in rules]:
        steps.append(f"Add {' and '.join(lacking)} to {ignore}.")
    pages = (
        "In the GitHub repository, set Settings > Pages > Source to GitHub Actions. "
        "A private repository needs a paid plan for that. "
        "If it is not offered yet, publish first, then set it and re-run the failed workflow."
    )
    if inside := ask_git(folder, "rev-parse", "--show-prefix"):
        move = f"Move {WORKFLOW} to the top of the repository, where GitHub looks for it"
        steps.append(f"{move}, and set ARENA in it to {inside.rstrip('/')}.")
    commit = [f"git add -- {' '.join(map(_quoted, to_commit))}", 'git commit -m "Start the arena"']
    if ask_git(folder, "remote"):
        return [*steps, pages, _commands("Publish:", *commit, "git push")]
    start = [] if ask_git(folder, "rev-parse", "--git-dir") else ["git init -b main"]
    push = ["git remote add origin REPOSITORY_URL", "git push -u origin HEAD"]
    create = "Create an empty repository on GitHub."
    return [*steps, create, pages, _commands("Publish:", *start, *commit, *push)]


def _commands(heading: str, *commands: str) -> str:
    """A heading with a command on each line below it: Windows PowerShell has no `&&`."""
    return "\n       ".join([heading, *commands])


def _quoted(path: str) -> str:
    """Quote a path for this system's shell. Windows' Command Prompt knows only double quotes."""
    if platform.system() != "Windows":
        return shlex.quote(path)
    return path if re.fullmatch(r"[\w./\\:-]+", path) else f'"{path}"'
