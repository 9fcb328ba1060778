"""The invented commanders, their invented models, and the notes that they keep."""

from datetime import timedelta
from typing import NamedTuple

from examples.simulate.files import write_text

PRICES = {
    "lantern/orrery-3-max": {"input": 5.0, "output": 25.0, "cache_read": 0.5},
    "lantern/orrery-3": {"input": 2.0, "output": 10.0, "cache_read": 0.2},
    "lantern/orrery-3-mini": {"input": 0.4, "output": 1.6, "cache_read": 0.04},
    "fenwick/thistle-2-pro": {"input": 1.25, "output": 10.0, "cache_read": 0.125},
    "fenwick/thistle-2-swift": {"input": 0.3, "output": 2.5, "cache_read": 0.03},
    "saltmarsh/heron-70b": {"input": 0.6, "output": 0.8},
    "saltmarsh/heron-8b": {"input": 0.05, "output": 0.08},
    "quarrylight/basalt-r2": {"input": 0.5, "output": 2.2, "cache_read": 0.1},
    "quarrylight/basalt-lite": {"input": 0.14, "output": 0.28},
    "tidepool/anemone-1": {"input": 3.0, "output": 15.0, "cache_read": 0.75},
}


class Commander(NamedTuple):
    model: str
    skill: float
    creed: str
    joins: int = 0  # its first possible match


COMMANDERS = {
    "Marshal Vesper": Commander("lantern/orrery-3-max", 0.88, "Win the map, and the fight follows"),
    "Ironquill": Commander("fenwick/thistle-2-pro", 0.82, "Write the plan, then keep to it"),
    "Halcyon": Commander("lantern/orrery-3", 0.74, "Stay calm while the others trade tanks"),
    "Sable Fox": Commander("quarrylight/basalt-r2", 0.72, "Be where they have just left"),
    "Old Bastion": Commander("tidepool/anemone-1", 0.60, "Never give back a hill"),
    "Kestrel Nine": Commander("fenwick/thistle-2-swift", 0.58, "Arrive first"),
    "Brindle": Commander("lantern/orrery-3", 0.55, "Pick on the weakest tank in range"),
    "Juniper": Commander("lantern/orrery-3-mini", 0.47, "Refineries now, hills later"),
    "Tarn": Commander("saltmarsh/heron-70b", 0.40, "Say little and hold the trees"),
    "Rook & Ruin": Commander("quarrylight/basalt-lite", 0.33, "Every truce has a last turn"),
    "Dunmore": Commander("saltmarsh/heron-8b", 0.18, "Forward, whatever is there"),
    "Mirelle": Commander("homebrew/moth-13b", 0.36, "Learn one thing from each loss", joins=50),
    "Cinder": Commander("fenwick/thistle-2-pro", 0.70, "Burn bright and early", joins=150),
}
SKILLS = {
    "Focus fire": "Aim every gun in range at the tank with the least armour left.",
    "Forest cover": "End each move in the trees when an enemy is near: they stop 40% of a shell.",
    "Early factory": "Take the home factory by turn 2, so that the first loss is replaced.",
    "Hill sitting": "A tank on a hill stays there. The others clear the ground around it.",
    "Depot rotation": "Keep one depot, and let hurt tanks mend before they go back in.",
    "Short truces": "Offer peace to whoever is last, and only while someone else leads.",
}
LESSONS = {
    "Stopped chasing kills": "Two rounds were lost with the most kills and no hill. "
    "A wounded tank that runs is now left to run.",
    "Split the opening": "All three tanks used to drive to one objective. "
    "One now takes the factory while two go on to the hill.",
    "Counted the refineries": "A second refinery buys a tank two turns sooner. "
    "It now ranks above a depot.",
    "Gave up the centre": "With four at the table the centre is fired on from every side. "
    "The flank hills score the same.",
    "Trusted less": "Three truces in a row were broken on turn 9. "
    "A truce now changes where we aim, never where we stand.",
}


def write_notes(folder, first_day, rng):
    for name, commander in COMMANDERS.items():
        home = folder / name
        soul = f"I am {name}. **{commander.creed}.** I would rather lose by that than win by luck."
        write_text(home / "soul.md", f"{soul}\n")
        orders = rng.sample(["Hold a hill", "Keep a factory", "Keep tanks in pairs"], 3)
        core = "".join(f"{rank}. {order}.\n" for rank, order in enumerate(orders, 1))
        write_text(home / "core.md", f"Standing orders, most important first:\n\n{core}")
        for title in rng.sample(list(SKILLS), 2):
            write_text(home / "skills" / file_name(title), f"# {title}\n\n{SKILLS[title]}\n")
        day = first_day + timedelta(days=commander.joins // 2)
        for title in rng.sample(list(LESSONS), 1 if commander.joins else 3):
            day += timedelta(days=1 if commander.joins else rng.randint(8, 24))
            path = home / "evolution" / f"{day:%Y-%m-%d}-{file_name(title)}"
            write_text(path, f"# {title}\n\n{LESSONS[title]}\n")


def file_name(title):
    return f"{title.lower().replace(' ', '-')}.md"
