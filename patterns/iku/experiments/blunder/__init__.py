"""Blunder cost: what one bad move costs at each stage of a game. `running` measures it, and `model` simulates it."""
