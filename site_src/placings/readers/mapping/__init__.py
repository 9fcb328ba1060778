"""Applying a mapping to a table. Nothing here knows a column's usual name, or compares games."""
