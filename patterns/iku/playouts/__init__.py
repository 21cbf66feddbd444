"""Random games of Go. Start at `policy` for what a move's urgency is, and at `rollouts` for what a search calls."""
