"""Reads the words of a PLAYER into a PlayerSpec. Imports nothing heavy."""

import difflib
import math
import re
import shlex
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from iku.errors import IkuError
from iku.features.pattern import PATTERN_ARGUMENTS, Pattern
from iku.models.catalogue import SHIPPED
from iku.players.spec import NO_FILE, PlayerSpec

GRAMMAR = """\
PLAYER  = pro | pro-fast                               the shipped neural and linear models
        | neural FILE | linear FILE                    models of those kinds, to train
        | hash PATTERN SIZE FILE | map PATTERN FILE    pattern tables
        | model FILE                                   any checkpoint
        | curses | random | greedy                     you; noise; captures and escapes
        | playout | mc                                 a playout policy; Monte-Carlo search with one
        | mcts | level N                               tree search; an opponent for people, from 1 to 10
        | meta N PLAYER...                             the sum of N players
        | engine "COMMAND"                             any GTP program
          each may be followed by KEY=VALUE settings:  pro temperature=0.5
PATTERN = nxn RADIUS | diamond MIN MAX MUST-SEE LIBSCUTOFF | group RADIUS | 3x3 | steps 0:1,1:2,...
FILE    = a path | nofile"""

MAX_MEMBERS, MAX_NESTING = 64, 8
HIGHEST_LEVEL = 10


@dataclass(frozen=True)
class Syntax:
    arguments: tuple[str, ...]
    settings: dict[str, type]
    """The type of each key's value. No number is negative."""


_RANKING: dict[str, type] = {"temperature": float}
_POLICY: dict[str, type] = {"policy": str} | dict.fromkeys(("temperature", "epsilon", "capture", "escape"), float)
_FLAT: dict[str, type] = {"method": str, "playouts": int, "prior": str, "candidates": int, "errors": float}
_TREE: dict[str, type] = {"playouts": int, "seconds": float, "prior": str, "policy": str, "memory": int, "ponder": int}
_LEVEL: dict[str, type] = {"threads": int, "resign": float}
PLAYERS = {
    "pro": Syntax((), _RANKING),
    "pro-fast": Syntax((), _RANKING),
    "neural": Syntax(("FILE",), _RANKING | {"least": int, "width": int, "hidden": int, "blocks": int, "passes": int}),
    "linear": Syntax(("FILE",), _RANKING | {"least": int}),
    "hash": Syntax(("PATTERN", "SIZE", "FILE"), _RANKING),
    "map": Syntax(("PATTERN", "FILE"), _RANKING),
    "model": Syntax(("FILE",), _RANKING),
    "curses": Syntax((), {"hint": str}),
    "random": Syntax((), _RANKING),
    "greedy": Syntax((), _RANKING),
    "playout": Syntax((), _POLICY),
    "mc": Syntax((), _POLICY | _FLAT | {"threads": int}),
    "mcts": Syntax((), _TREE | _LEVEL | _RANKING),
    "level": Syntax(("LEVEL",), _LEVEL),
    "meta": Syntax(("N",), _RANKING),
    "engine": Syntax(("COMMAND",), {"timeout": float, "setup": str}),
}
_RESERVED = (*PLAYERS, "allgames", "forever")
_SETTING = re.compile(r"([A-Za-z_-]+)=(.*)", re.DOTALL)


def take_players(words: Sequence[str]) -> tuple[list[PlayerSpec], list[str]]:
    """The one or more players that the words begin with, and the words after them."""
    rest = deque(words)
    specs = [_take_player(rest)]
    while rest and rest[0] in PLAYERS:
        specs.append(_take_player(rest))
    for word in rest:
        if word in PLAYERS:
            raise IkuError(
                f"the player {word} comes after {rest[0]!r}: put players first, or write ./{word} for a file"
            )
    return specs, list(rest)


def parse_player(words: str | Sequence[str]) -> PlayerSpec:
    """Exactly one player. In a string, quotes group words and a backslash is an ordinary character."""
    rest = deque(_split(words) if isinstance(words, str) else words)
    spec = _take_player(rest)
    if rest:
        raise IkuError(f"{rest[0]!r} follows the complete player `{spec}`: give one player, and settings as KEY=VALUE")
    return spec


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A phrase for an error message, if the word looks like one of the choices mistyped."""
    close = difflib.get_close_matches(word.lower(), list(choices), n=1, cutoff=0.7)
    return f" (did you mean {close[0]}?)" if close else ""


def _split(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return list(lexer)
    except ValueError:
        raise IkuError(f"a quote is not closed in the player {text!r}") from None


def _take_player(rest: deque[str], depth: int = 0) -> PlayerSpec:
    if not rest or rest[0] not in PLAYERS:
        raise no_player(rest[0] if rest else None)
    spec, members = PlayerSpec(rest.popleft()), 0
    syntax = PLAYERS[spec.word]
    usage = " ".join((spec.word, *syntax.arguments))
    for argument in syntax.arguments:
        match argument:
            case "PATTERN":
                spec = replace(spec, pattern=_take_pattern(rest, usage))
            case "SIZE":
                spec = replace(spec, slots=_take_number(rest, argument, usage))
            case "FILE":
                spec = replace(spec, file=_take_file(rest, usage))
            case "COMMAND":
                spec = replace(spec, command=_take(rest, argument, usage))
            case "LEVEL":
                spec = replace(spec, level=_take_number(rest, "N", "level N"))
                if spec.level not in range(1, HIGHEST_LEVEL + 1):
                    raise IkuError(f"there is no level {spec.level}: they go from 1 to {HIGHEST_LEVEL}")
            case "N":
                members = _take_number(rest, argument, "meta N PLAYER...")
                if not 1 <= members <= MAX_MEMBERS or depth >= MAX_NESTING:
                    raise IkuError(f"meta takes 1 to {MAX_MEMBERS} players, nested at most {MAX_NESTING} deep")
    settings = _take_settings(rest, spec.word)
    return replace(spec, settings=settings, members=tuple(_take_member(rest, depth + 1) for _ in range(members)))


def no_player(word: str | None) -> IkuError:
    if word is None:
        return IkuError(f"a player is missing: give one of {', '.join(PLAYERS)}")
    if word.endswith(".h5"):
        return IkuError(f"{word!r} is no player: write `model {word}` for a checkpoint")
    if word.strip().partition(" ")[0] in PLAYERS:
        return IkuError(f"{word!r} is no player: here its words stand apart, without the quotes")
    return IkuError(f"{word!r} is no player{suggestion(word, PLAYERS)}: give one of {', '.join(PLAYERS)}")


def _take_member(rest: deque[str], depth: int) -> PlayerSpec:
    member = _take_player(rest, depth)
    if not member.ranks:
        raise IkuError(f"meta sums scores, and {member.word} gives none: use players that rank every move")
    return member


def _take(rest: deque[str], argument: str, usage: str) -> str:
    if not rest or not rest[0].strip():
        raise IkuError(f"{argument} is missing from `{usage}`")
    return rest.popleft()


def _take_number(rest: deque[str], argument: str, usage: str) -> int:
    word = _take(rest, argument, usage)
    if not re.fullmatch("[0-9]{1,18}", word):
        raise IkuError(f"{argument} in `{usage}` must be a whole number, not {word!r}")
    return int(word)


def _take_pattern(rest: deque[str], usage: str) -> tuple[str | int, ...]:
    kind = _take(rest, "PATTERN", usage)
    if kind not in PATTERN_ARGUMENTS:
        kinds = ", ".join(PATTERN_ARGUMENTS)
        raise IkuError(f"{kind!r} is no pattern{suggestion(kind, PATTERN_ARGUMENTS)}: `{usage}` takes {kinds}")
    usage = " ".join((kind, *PATTERN_ARGUMENTS[kind]))
    if kind == "steps":
        return tuple(str(Pattern.parse(f"steps {_take(rest, 'STEPS', usage)}")).split())
    return (kind, *(_take_number(rest, argument, usage) for argument in PATTERN_ARGUMENTS[kind]))


def _take_file(rest: deque[str], usage: str) -> str | None:
    word = _take(rest, "FILE", usage)
    if (word in _RESERVED or _SETTING.fullmatch(word)) and not (usage == "model FILE" and word in SHIPPED):
        raise IkuError(f"FILE is missing from `{usage}` before {word!r}: give a path, such as ./{word}, or {NO_FILE}")
    return None if word == NO_FILE else word


def _take_settings(rest: deque[str], player: str) -> dict[str, Any]:
    known, settings = PLAYERS[player].settings, {}
    while rest and (setting := _SETTING.fullmatch(rest[0])):
        word, (key, text) = rest.popleft(), setting.groups()
        if key not in known:
            raise IkuError(
                f"{player} has no setting {key!r}{suggestion(key, known)}: "
                f"it takes {', '.join(known) or 'none'}, and a file of that name is ./{word}"
            )
        if key in settings:
            raise IkuError(f"{player} is given {key} twice")
        settings[key] = _value(key, text, known[key])
    return settings


def _value(key: str, text: str, kind: type) -> Any:
    try:
        if kind is str or 0 <= kind(text) < math.inf:
            return kind(text)
    except ValueError:
        pass
    raise IkuError(f"{key} must be a {'whole ' if kind is int else ''}number of 0 or more, not {text!r}")
