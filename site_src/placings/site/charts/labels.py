"""Names on a chart, kept apart from each other."""

from placings.site.charts.axes import text

Box = tuple[float, float, float, float]
Spot = tuple[str, float, float, bool]  # a player, its point in percent, and if it is emphasised

# A tall plot's size in pixels on wide and on narrow screens.
SCREENS = {"roomy": (740, 372), "narrow": (285, 308)}
LETTER = 6.6
_NEAR = 12  # pixels; a label that is further above or below its point gets a line to it


class Labels:
    """The labels of one plot, of that size in pixels. The earlier ones choose first."""

    def __init__(self, spots: list[Spot], width: int, height: int) -> None:
        self._width, self._height = width, height
        self._taken: list[Box] = [(x - 5, y - 5, x + 5, y + 5) for x, y in map(self._pixels, spots)]

    def place(self, spot: Spot, words: str, kind: str = "", reach: int = _NEAR) -> str | None:
        """As near to the point as there is room; None if there is none within `reach` pixels."""
        (_, across, down, strong), (x, y) = spot, self._pixels(spot)
        length = len(words) * LETTER * (1.12 if strong else 1) + 2
        # A frontier climbs to the right, so its upper left is clear. A line's end has its right.
        sides = [(-8, -8), (9, 8)] * (strong and not kind) + [(9, 0), (-9, 0)]
        rises = (sign * dy for dy in range(_NEAR, reach + 1, 7) for sign in (-1, 1))
        for dx, dy in sides + [(dx, dy) for dy in rises for dx in (5, -5)]:
            left = x + dx - length * (dx < 0)
            box = (left, y + dy - 7, left + length, y + dy + 7)
            fits = left >= 0 and box[2] <= self._width + 12 and -3 <= y + dy <= self._height - 7
            if fits and not any(_overlap(box, other) for other in self._taken):
                self._taken.append(box)
                tie = f'<svg x="{across}%" y="{down}%"><path class="tie" d="M0 0 {dx} {dy}"/></svg>'
                tone = f"name {'strong' if strong else 'faint'}{' end' * (dx < 0)} {kind}".strip()
                return tie * (abs(dy) > _NEAR) + text(across, down, words, tone, dx, dy + 4)
        return None

    def _pixels(self, spot: Spot) -> tuple[float, float]:
        return spot[1] * self._width / 100, spot[2] * self._height / 100


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
