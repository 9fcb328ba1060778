"""Distilled replays, as a harvest stores them and a build reads them."""
