"""Reading a game's `transcript`: steps as people write them, chat messages, and PGN moves."""
