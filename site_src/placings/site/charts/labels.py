"""Names on a chart, kept apart from each other."""

from collections.abc import Iterator, Mapping, Sequence

from placings.site.charts.axes import text
from placings.support.wording import shortened

Box = tuple[float, float, float, float]
Spot = tuple[str, float, float, bool]  # a name, its point in percent, and whether it is emphasised

# A tall plot's size in pixels on wide and on narrow screens.
SCREENS = {"roomy": (740, 372), "narrow": (285, 308)}
LETTER = 6.6


def abridged(name: str, most: int) -> str:
    """Without its middle, since long names and versions often differ only at the end."""
    kept = (most - 1) // 2
    return name if len(name) <= most else f"{name[: most - 1 - kept]}…{name[-kept:]}"


def beside(
    spots: Sequence[Spot], width: int, height: int, classes: Mapping[str, str] | None = None
) -> Iterator[str]:
    """Each name beside its point if there is room, the earlier names first."""
    pixels = [(across * width / 100, down * height / 100) for _, across, down, _ in spots]
    taken: list[Box] = [(x - 5, y - 5, x + 5, y + 5) for x, y in pixels]
    for (name, across, down, strong), (x, y) in zip(spots, pixels, strict=True):
        tone = ("strong" if strong else "faint") + (f" {classes[name]}" if classes else "")
        name = shortened(name, 20)
        length = len(name) * LETTER
        # A frontier climbs to the right, so its upper left is clear. A line's end has its right.
        sides = [(-8, -8), (9, 8), (-9, 0), (9, 0)] if strong else [(9, 0), (-9, 0), (7, 11)]
        if classes:
            sides = [(9, 0), *((dx, dy) for dy in (-12, 13, -26, 27) for dx in (1, -1))]
        for dx, dy in sides:
            left = x + dx - length * (dx < 0)
            box = (left, y + dy - 7, left + length, y + dy + 7)
            if left >= 0 and box[2] <= width + 12 and not any(_overlap(box, b) for b in taken):
                taken.append(box)
                yield text(across, down, name, f"name {tone}{' end' * (dx < 0)}", dx, dy + 4)
                break


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
