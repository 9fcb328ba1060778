"""A harvested battle as steps: its plans and messages, and then each turn's log and position."""

from collections import defaultdict
from collections.abc import Sequence

from placings.games.transcripts import Board, Step
from placings.replays.types import LogEntry, Note, Replay

Turn = tuple[int, int]  # its round, and its number in that


def battle_steps(replay: Replay, names: Sequence[str], sides: Sequence[str | None]) -> list[Step]:
    """`names` are the seats' as pages show them, and `sides` those of seats that have partners."""
    notes: defaultdict[Turn, list[Note]] = defaultdict(list)
    for note in replay.war_room or ():
        notes[note.round, note.turn].append(note)
    log: defaultdict[Turn, list[str]] = defaultdict(list)
    for entry in replay.log:
        log[entry.round, entry.turn].append(_in_words(entry, names, sides))
    frames = {(frame.round, frame.turn): index for index, frame in enumerate(replay.frames)}
    turns = sorted({*notes, *log, *frames})
    has_rounds = len({round_number for round_number, _ in turns}) > 1
    scores = replay.series.get("score")

    steps = []
    for turn in turns:
        label = f"Round {turn[0]}, turn {turn[1]}" if has_rounds else f"Turn {turn[1]}"
        steps += [_note_step(note, label) for note in notes[turn]]
        step = Step(turn=label, did="\n".join(log[turn]) or None)
        if turn in frames:
            step.board = Board(frame=frames[turn]) if replay.map else None
            step.scores = [line[frames[turn]] for line in scores] if scores else None
        if step.did or step.board or step.scores:
            steps.append(step)
    return steps


def _note_step(note: Note, turn: str) -> Step:
    if note.kind == "plan":
        return Step(by=note.seat, thought=note.text, turn=turn)
    return Step(by=note.seat, said=note.text, to=None if note.to is None else [note.to], turn=turn)


def _in_words(entry: LogEntry, names: Sequence[str], sides: Sequence[str | None]) -> str:
    name = names[entry.seat]
    other = None if entry.target_seat is None else names[entry.target_seat]
    if entry.kind == "attack":
        times = f" {entry.hits:,} times" if entry.hits and entry.hits > 1 else ""
        damage = "" if entry.damage is None else f" for {entry.damage:,.10g}"
        return f"{name} hit {other}{times}{damage}."
    if entry.kind == "kill":
        unit = f"{entry.target}, a unit" if entry.target else "a unit"
        return f"{name} destroyed {unit} of {other}."
    if entry.kind == "capture":
        return f"{name} took {entry.target}{f' from {other}' if other else ''}."
    side = sides[entry.seat]
    return f"{name} won the round{f' for {side}' if side else ''}."
