"""Rating against cost, with the Pareto frontier."""

from collections.abc import Sequence

from markupsafe import Markup

from placings.board.schema import Standing
from placings.site.charts.axes import chart, dot, line, linear_axis, log_axis, path
from placings.site.charts.labels import SCREENS, beside
from placings.site.formats import money, points
from placings.support.wording import shortened


def frontier(players: Sequence[Standing]) -> list[Standing]:
    """Those rated above everyone who costs no more, cheapest first."""
    best: list[Standing] = []
    for player in sorted(players, key=lambda p: (p.cost_per_game, -p.rating)):
        if not best or player.rating > best[-1].rating:
            best.append(player)
    return best


def value_chart(players: Sequence[Standing]) -> Markup:
    costs = [player.cost_per_game or 0.0 for player in players]
    if min(costs) > 0 and max(costs) > 4 * min(costs):
        x = log_axis(costs, "Cost per game (log scale)", money)
    else:
        x = linear_axis([0, max(costs) * 1.1 or 1], "Cost per game", money)
    y = linear_axis(
        [v for p in players for v in (p.low, p.high)], "Rating", points, ticks=8, margin=0.04
    )
    at = {p.player: (x.at(c), y.down(p.rating)) for p, c in zip(players, costs, strict=True)}
    best = frontier(players)
    marks = [path([at[player.player] for player in best], "trace thin")]
    for player in players:
        across, down = at[player.player]
        tone = "" if player in best else " quiet"
        figures = f"{points(player.rating)}, {money(player.cost_per_game)}"
        tip = f"{shortened(player.player, 60)}: {figures}"
        marks.append(
            line(across, y.down(player.low), across, y.down(player.high), f"whisker{tone}")
        )
        marks.append(dot(across, down, f"point{tone}", tip, 5))
    by_interest = [*reversed(best), *(player for player in players if player not in best)]
    spots = [(p.player, *at[p.player], p in best) for p in by_interest]
    for screen, size in SCREENS.items():
        marks += [f'<g class="{screen}">', *beside(spots, *size), "</g>"]
    return chart("Rating against cost per game", x, y, marks, "tall")
