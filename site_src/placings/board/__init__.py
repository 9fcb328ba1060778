"""Games joined with their ratings: everything that is published, before it is drawn."""
