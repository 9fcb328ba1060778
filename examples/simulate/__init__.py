"""Seeded simulations that write the example arenas. Every name and result in them is invented."""
