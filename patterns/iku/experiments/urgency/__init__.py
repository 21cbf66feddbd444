"""Learning playout urgencies by reinforcement. `learning` runs a `method` block by block, and saves and logs each."""
