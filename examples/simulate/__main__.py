"""`python -m examples.simulate [FOLDER]` writes the arenas' data again, byte for byte."""

import sys
from pathlib import Path
from random import Random

from examples.simulate import civ, tanks, werewolf

SEED = 2026

folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent
civ.write(folder / "civ", Random(SEED))
tanks.write(folder / "tanks", Random(SEED))
werewolf.write(folder / "werewolf", Random(SEED))
