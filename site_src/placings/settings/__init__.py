"""An arena's settings: their types, and how they are read from YAML or from keywords."""

from placings.settings.reading import read_settings, with_overrides
from placings.settings.types import BoardSettings, Settings

__all__ = ["BoardSettings", "Settings", "read_settings", "with_overrides"]
