"""Games: their types, the rules that turn them into finishing orders, and their readers."""
