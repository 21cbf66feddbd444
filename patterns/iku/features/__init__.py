"""What a move looks like to a model. Start with `pattern`, then `windows`."""
