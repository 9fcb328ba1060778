"""The words that people write for nothing, yes and no."""

NOTHING = frozenset({"", "\\n", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "–", "—", "?"})
YES = frozenset({"true", "t", "yes", "y", "1", "x", "✓", "✔", "✅", "wahr", "vrai"})
NO = frozenset({"false", "f", "no", "n", "0", "✗", "❌", "falsch", "faux"})
