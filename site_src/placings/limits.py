"""The largest input that is accepted. Anything past these is refused before the work starts."""

GAMES = 5_000_000
PLAYERS = 10_000
SEATS_PER_GAME = 500
SEAT_PAIRS = 30_000_000
EFFECT_VALUES = 1_000
BOOTSTRAP = 20_000
TABLES = 1_000
