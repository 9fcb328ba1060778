"""The statistics. `Results` go into a `Model`, and a `Fit` comes out."""

from placings.rating.design import PER_UNIT, PLAYERS
from placings.rating.effects import Category, Covariate, Number
from placings.rating.history import Snapshot, Stage
from placings.rating.linalg.curvature import NotConverged
from placings.rating.matchmaking import Matchmaker
from placings.rating.model import Fit, Model
from placings.rating.resampling import Clusters
from placings.rating.results import Results
from placings.rating.solvers.newton import Unbounded
from placings.rating.validation import GAP_EDGES, Reliability
from placings.rating.walk import YEAR, Timeline

__all__ = [
    "GAP_EDGES",
    "PER_UNIT",
    "PLAYERS",
    "YEAR",
    "Category",
    "Clusters",
    "Covariate",
    "Fit",
    "Matchmaker",
    "Model",
    "NotConverged",
    "Number",
    "Reliability",
    "Results",
    "Snapshot",
    "Stage",
    "Timeline",
    "Unbounded",
]
