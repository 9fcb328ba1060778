"""Boards drawn as pages and flat files."""
