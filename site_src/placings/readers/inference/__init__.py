"""Proposing a mapping for a table that has none saved. Every word list and threshold is here."""
