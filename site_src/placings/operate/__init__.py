"""What an operator does around a build: start an arena, preview it, verify it."""
