"""One name for each player, however the input spells it, and the address made from a name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256

import numpy as np
from anyascii import anyascii

from placings.errors import PlacingsError, Problem
from placings.games.table import Column, Games
from placings.support import limits
from placings.support.arrays import Ints, factorize
from placings.support.report import Report
from placings.support.wording import listed, quoted

# Zero-width space, direction marks, word joiner, byte-order mark and soft hyphen.
_INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF, 0xAD])

_LONGEST_SLUG = 60
_PLAIN_SLUG = re.compile(r"[a-z0-9]+([-_. ][a-z0-9]+)*")
# Windows device names, and names that the site's own files and folders use.
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|index|page)(\.|$)")


def tidy(name: str) -> str:
    """The name with single spaces and no invisible marks."""
    return " ".join(unicodedata.normalize("NFC", name).translate(_INVISIBLE).split())


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, spacing or Unicode form."""
    if name.isascii():
        return " ".join(name.lower().split())
    return tidy(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()))


def alias_targets(aliases: Mapping[str, list[str]]) -> dict[str, str]:
    """The final name for the key of each name that `aliases` mentions."""
    targets: dict[str, str] = {}
    for target, others in aliases.items():
        for name in (target, *others):
            first = targets.setdefault(name_key(name), tidy(target))
            if first != tidy(target):
                message = f"{quoted(name)} stands for both {quoted(first)} and {quoted(target)}"
                fix = "List each spelling once, under the name that the board should show."
                raise PlacingsError(Problem(message, field="aliases", fix=fix))
    return targets


def final_key(name: str, targets: Mapping[str, str]) -> str:
    """The key of the name that `name` stands for, given the `alias_targets`."""
    return name_key(targets.get(name_key(name), name))


def by_pattern(name: str, pattern: re.Pattern[str]) -> tuple[str, str | None]:
    """The player and the version that `player_pattern` finds in a name, or else the name."""
    version = pattern.groupindex.get("version") if pattern.groups == 2 else None
    found = pattern.fullmatch(name.strip())
    player = found[2 if version == 1 else 1] if found else None
    if not (found and player):
        return name, None
    return player, found[version] if version else None


def with_final_names(games: Games, aliases: Mapping[str, list[str]], report: Report) -> Games:
    """Merge spellings and apply aliases. `names` comes out sorted, with no unused entry."""
    targets = alias_targets(aliases)
    seats = np.bincount(games.player, minlength=len(games.names)).tolist()
    keys = [name_key(name) for name in games.names]
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, key, count in zip(games.names, keys, seats, strict=True):
        if count:
            spellings[key][name] += count

    for alias in (name for others in aliases.values() for name in others if "," in name):
        if name_key(alias) not in spellings and any(
            name_key(n) in spellings for n in alias.split(",")
        ):
            message = f"{quoted(alias)} is read as one name, which is in no game"
            fix = f"Put several names in brackets: [{alias}]."
            raise PlacingsError(Problem(message, field="aliases", fix=fix))

    final = {key: targets.get(key) or _usual(counts) for key, counts in spellings.items()}
    for key, counts in sorted(spellings.items()):
        if len(counts) > 1:
            report.note(f"Merged {listed(sorted(counts))} as {quoted(final[key])}.")
    names = sorted(set(final.values()))
    if len(names) > limits.PLAYERS:
        message = f"{len(names):,} different names is past the limit of {limits.PLAYERS:,} players"
        fix = "Check that `player` is the right field; `player_pattern` can trim per-game suffixes."
        raise PlacingsError(Problem(message, field="player", fix=fix))
    code_of = {name: code for code, name in enumerate(names)}
    codes = np.array([code_of[final[key]] if key in final else -1 for key in keys], np.int64)
    return replace(games, player=codes[games.player], names=names)


def coded_labels(column: Column) -> tuple[Ints, list[str]]:
    """A code for each value, and the sorted labels. Spellings merge as names do.

    The code is 0 for no label, and otherwise 1 + the label's index.
    """
    codes, spellings = factorize(column.tolist())
    label_of: dict[str, str] = {}
    for spelling in sorted(filter(None, spellings), key=lambda s: (s.isupper(), s.islower(), s)):
        label_of.setdefault(name_key(spelling), tidy(spelling))
    labels = sorted(label_of.values())
    code_of = {label: code for code, label in enumerate(labels, 1)}
    recoded = [code_of[label_of[name_key(s)]] if s else 0 for s in spellings]
    return np.array(recoded, np.int64)[codes], labels


def _usual(spellings: Counter[str]) -> str:
    """The most common spelling; among equals, mixed case first. Never decided by line order."""
    return tidy(min(spellings, key=lambda s: (-spellings[s], s.isupper(), s.islower(), tidy(s))))


def slug(text: str) -> str:
    """An address for a name or an id: safe on any file system, whoever else plays.

    Plain text maps one to one. The rest gets a hash after `--`, which plain text cannot hold.
    """
    if len(text) <= _LONGEST_SLUG and _PLAIN_SLUG.fullmatch(text) and not _RESERVED.match(text):
        return text.replace("_", "__").replace(" ", "_")
    readable = re.sub(r"[^a-z0-9]+", "-", anyascii(text).lower())[:40].strip("-")
    return f"{readable or 'x'}--{sha256(text.encode()).hexdigest()[:12]}"


def name_slug(name: str) -> str:
    """The slug of a player or a board, the same however its name is capitalised or spaced."""
    return slug(name_key(name))
