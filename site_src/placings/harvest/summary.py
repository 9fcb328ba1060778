"""What a harvest did, in words."""

from collections.abc import Iterator
from math import fsum

from placings.harvest.costs import CostChange
from placings.harvest.replays import ReplayCounts
from placings.harvest.run import Harvest
from placings.profiles import PARTS
from placings.support.wording import counted, listed, quoted


def summary(done: Harvest, commit: bool) -> Iterator[str]:
    """The lines to print. `commit` says whether a commit was asked for."""
    yield f"Matches: {done.new:,} new, {done.known:,} already in the arena."
    if done.completed:
        yield f"Gave a result to {counted(done.completed, 'match', 'matches')} that had none."
    yield from _replays(done.replays)
    if done.agreeing is not None:
        yield f"Elo: standings.json agrees for {counted(done.agreeing, 'player')}."
    if done.new_models:
        yield f"Added to pricing.json with no price: {listed(done.new_models)}."
    if changes := done.cost_changes:
        old, new = fsum(c.old or 0 for c in changes), fsum(c.new or 0 for c in changes)
        yield f"Costs: {counted(len(changes), 'seat')} changed, from ${old:,.6f} to ${new:,.6f}."
    yield from _privacy(done)
    if done.files_changed:
        yield f"Changed {counted(done.files_changed, 'file')}."
    else:
        yield "No file changed."
    if done.files_committed:
        yield f"Committed {counted(done.files_committed, 'file')}."
    elif commit and done.new:
        yield "No commit: git ignores the files that changed."
    elif commit:
        yield "No commit: there is no new match."


def cost_line(change: CostChange) -> str:
    old, new = ("no cost" if c is None else f"${c:.6f}" for c in (change.old, change.new))
    seat = f"{quoted(change.game)}  {quoted(change.player)}  {quoted(change.model)}"
    return f"{seat}  {old} -> {new}"


def _replays(counts: ReplayCounts) -> Iterator[str]:
    fates = {
        "distilled": counts.distilled,
        "skipped with no match_end": counts.unfinished,
        "waiting for a match": counts.waiting,
        "skipped as faulty": counts.faulty,
    }
    if any(fates.values()):
        yield f"Replays: {', '.join(f'{n:,} {fate}' for fate, n in fates.items() if n)}."
    if unknown := counts.unknown_events:
        types = listed(kind for kind, _ in unknown.most_common())
        yield f"Passed over {counted(unknown.total(), 'event')} of unknown type: {types}."


def _privacy(done: Harvest) -> Iterator[str]:
    commanders = done.profiles.held_back
    held = {part: counted(commanders[part], "commander") for part in PARTS if commanders[part]}
    if done.replays.held_back:
        held["war_room"] = counted(done.replays.held_back, "replay")
    if held:
        parts = ", ".join(f"{part} ({whose})" for part, whose in held.items())
        yield f"Held back, as they may hold private prompts: {parts}."
        yield (
            f"  To publish them, list them in placings.yml, as in `harvest: {{publish: "
            f"[{', '.join(held)}]}}`, or write `all`, and harvest again."
        )
    if withdrawn := done.profiles.withdrawn + done.replays.withdrawn:
        yield (
            f"Removed parts that are no longer published from {counted(withdrawn, 'file')}. "
            "Commit that and build again; earlier commits still hold the text."
        )
