"""Results that people send in: from the command line, and through a GitHub issue form."""
