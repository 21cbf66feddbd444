"""The built-in players and one game between two of them. Start at `spec`, which builds any player from its words."""
