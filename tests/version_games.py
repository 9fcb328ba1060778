"""Small games between versions of players."""

PATTERN = r"(.+)-v(?P<version>\d+)"


def game(game_id, *seats, **fields):
    """The `seats`, such as "bot@2" or "base", finish in the order given."""
    made = [
        {"player": name, "place": place} | ({"version": version} if version else {})
        for place, (name, _, version) in enumerate((seat.partition("@") for seat in seats), 1)
    ]
    return {**({"id": game_id} if game_id else {}), **fields, "seats": made}


def told(games):
    """Each of a board's games as "bot@2 > base"."""

    def seat(one):
        return one.player + (f"@{one.version}" if one.version else "")

    return [" > ".join(map(seat, sorted(g.seats, key=lambda one: one.place))) for g in games]
