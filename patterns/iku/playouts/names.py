"""The policies that have names. Imports nothing heavy."""

from pathlib import Path

ZERO, MANUAL, LEARNED = POLICIES = ("zero", "manual", "learned")
LEARNED_PATH = Path(__file__).parent / "weights" / "learned.h5"
