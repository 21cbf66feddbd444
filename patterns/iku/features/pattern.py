"""Pattern: which points round a move decide its class. Imports nothing heavy."""

import re
from dataclasses import dataclass

from iku.errors import IkuError

PATTERN_ARGUMENTS = {
    "nxn": ("RADIUS",),
    "diamond": ("MIN", "MAX", "MUST-SEE", "LIBSCUTOFF"),
    "group": ("RADIUS",),
    "3x3": (),
    "steps": ("STEPS",),
}
MAX_RADIUS = 7
_RANGES = {
    "RADIUS": range(1, MAX_RADIUS + 1),
    "MIN": range(MAX_RADIUS + 1),
    "MAX": range(1, MAX_RADIUS + 1),
    "MUST-SEE": range(1000),
    "LIBSCUTOFF": range(33),
}


@dataclass(frozen=True)
class Pattern:
    """A pattern as the command line names it. It is the same under the 8 symmetries and under colour reversal."""

    kind: str
    arguments: tuple[int, ...] = ()
    steps: tuple[tuple[int, int], ...] = ()
    """Each stands for its images under the symmetries, and has its shorter part first."""

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        """Read words such as `diamond 2 5 2 0`. Raises IkuError, naming the word at fault."""
        kind, *words = text.split() or [""]
        if kind not in PATTERN_ARGUMENTS:
            raise IkuError(f"{kind!r} is no pattern: use {', '.join(PATTERN_ARGUMENTS)}")
        names = PATTERN_ARGUMENTS[kind]
        usage = " ".join([kind, *names])
        if len(words) != len(names):
            raise IkuError(f"the pattern {text!r} should read `{usage}`")
        if kind == "steps":
            return cls(kind, steps=_read_steps(words[0]))
        for name, word in zip(names, words, strict=True):
            allowed = _RANGES[name]
            if word not in map(str, allowed):
                raise IkuError(
                    f"in `{usage}`, {name} is a whole number from {allowed[0]} to {allowed[-1]}, not {word!r}"
                )
        arguments = tuple(map(int, words))
        if kind == "diamond" and arguments[0] > arguments[1]:
            raise IkuError(f"in `{text}`, MIN is larger than MAX")
        return cls(kind, arguments)

    def __str__(self) -> str:
        steps = [",".join(f"{short}:{long}" for short, long in self.steps)] if self.steps else []
        return " ".join([self.kind, *map(str, self.arguments), *steps])

    @property
    def radii(self) -> range:
        """The radii that the window may have, least first."""
        if self.kind == "diamond":
            return range(self.arguments[0], self.arguments[1] + 1)
        radius = self.arguments[0] if self.arguments else max(map(max, self.steps), default=1)
        return range(radius, radius + 1)

    @property
    def must_see(self) -> int:
        """The window stops growing once it holds so many stones."""
        return self.arguments[2] if self.kind == "diamond" else 0

    @property
    def liberty_cutoff(self) -> int:
        """Each stone shows its chain's liberties up to this number; 0 shows its colour alone."""
        return self.arguments[3] if self.kind == "diamond" else 0

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """The largest window, as steps down and across from the move."""
        reach = range(-self.radii[-1], self.radii[-1] + 1)
        square = [(down, across) for down in reach for across in reach]
        if self.steps:
            return [offset for offset in square if tuple(sorted(map(abs, offset))) in self.steps]
        return [offset for offset in square if 0 < self.distance(*offset) <= reach[-1]]

    def distance(self, down: int, across: int) -> int:
        """The least radius of a window that holds an offset."""
        return max(abs(down), abs(across)) if self.kind in ("nxn", "3x3", "steps") else abs(down) + abs(across)


def _read_steps(word: str) -> tuple[tuple[int, int], ...]:
    for step in word.split(","):
        if not re.fullmatch(f"[0-{MAX_RADIUS}]:[0-{MAX_RADIUS}]", step) or step == "0:0":
            raise IkuError(f"{step!r} is no step: write `steps 0:1,1:1,1:2`, with lines from 0 to {MAX_RADIUS}")
    return tuple(sorted({(int(min(step[::2])), int(max(step[::2]))) for step in word.split(",")}))
