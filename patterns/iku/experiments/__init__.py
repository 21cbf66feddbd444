"""Experiments: seeded tasks for the runner, the tables that they write, and reports on those."""
