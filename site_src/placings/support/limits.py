"""The largest input that is accepted. Anything past these is refused before the work starts."""

from placings.errors import PlacingsError, Problem

GAMES = 5_000_000
PLAYERS = 200_000
VERSIONS = 10_000
SEATS_PER_GAME = 500
SEAT_PAIRS = 30_000_000
EFFECT_VALUES = 1_000
RATINGS_BY_VALUES = 100
DRIFT = 100_000  # points a year
BOOTSTRAP = 20_000
WEIGHT = 1_000_000  # of one game
TABLES = 1_000
BYTES = 2 * 1024**3  # of one file, unpacked
SWELLING = 200  # how many times its packed size a gzip file may unpack to
SMALL = 64 * 1024**2  # bytes, unpacked: up to here any swelling is allowed
NESTING = 200  # levels of JSON that are always read; the parsers refuse some way past it
LINE = 32 * 1024**2  # characters
SHEET_CELLS = 50_000_000
SEATS = 20_000_000  # over all games
TEXT = 1_000  # characters in a name, id or label
SITE_BYTES = 1_000_000_000  # GitHub Pages takes no more


def too_large(name: str) -> PlacingsError:
    message = f"is past the limit of {BYTES:,} bytes, unpacked"
    return PlacingsError(Problem(message, name, fix="Split it, or leave out fields such as logs."))
