"""The tank game's maps: one quarter is drawn, and mirrored both ways."""

from collections import deque
from functools import cache

# "#" rock and "~" water block tanks; "^" forest is cover. S is a start; letters are objectives.
QUARTERS = {
    "Dry Ford": [
        "S...^^...",
        "..F....#.",
        "....~~..D",
        "^#..~...^",
        "^...I.^..",
        "..V..#..V",
    ],
    "Kiln Pass": [
        "S..##...V",
        "....#..^.",
        ".F.....^.",
        "...^^I..#",
        "~~.......",
        "~~.D.##.V",
    ],
    "Mirror Lakes": [
        "S....^..D",
        "...F.^...",
        ".^....~~.",
        ".^.I..~~.",
        "#.......^",
        "#.V..^^.V",
    ],
}
KINDS = {"V": "victory_point", "I": "income", "F": "factory", "D": "depot"}
NAMES = {"V": "Hill", "I": "Refinery", "F": "Factory", "D": "Depot"}


class Battlefield:
    def __init__(self, name):
        half = [row + row[-2::-1] for row in QUARTERS[name]]
        rows = half + half[-2::-1]
        self.name, self.width, self.height = name, len(rows[0]), len(rows)
        self.tiles = {(x, y): tile for y, row in enumerate(rows) for x, tile in enumerate(row)}
        self.terrain = ["".join(t if t in "#~^" else "." for t in row) for row in rows]
        north_west, north_east, south_west, south_east = self._marked("S")
        self.starts = [north_west, south_east, north_east, south_west]
        self.objectives = [
            {"id": f"{NAMES[mark]} {number}", "kind": kind, "x": x, "y": y}
            for mark, kind in KINDS.items()
            for number, (x, y) in enumerate(self._marked(mark), 1)
        ]
        self.distances = {cell: self._distances_from(cell) for cell in self.tiles}

    def _marked(self, mark):
        return [cell for cell, tile in self.tiles.items() if tile == mark]

    def _distances_from(self, origin):
        """Steps to every cell that can be driven to, nearest first."""
        steps, queue = {origin: 0}, deque([origin])
        while queue:
            x, y = cell = queue.popleft()
            for near in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if near not in steps and self.tiles.get(near, "#") not in "#~":
                    steps[near] = steps[cell] + 1
                    queue.append(near)
        return steps


battlefield = cache(Battlefield)
