"""The players that the page may ask for. A request picks one by its name here, and is never read as a PLAYER.

That is what keeps requests away from files and commands, which a PLAYER's words can name.
"""

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from iku.errors import IkuError
from iku.gtp.analysing import KATA, LEELA, AnalysingEngine
from iku.gtp.client import command_words
from iku.players.analysts import SEARCHES, build_analyst
from iku.players.grammar import parse_player
from iku.players.levels import LEVELS
from iku.players.spec import PlayerSpec
from iku.rules.grids import KINDS
from iku.web.messages import Message

PLAYS, ANALYSES, REVIEWS = "plays", "analyses", "reviews"
OWN = "own"
_THREADED = ("mcts", "mc")


@dataclass(frozen=True)
class Entry:
    spec: PlayerSpec
    label: str
    roles: tuple[str, ...]
    timed: bool = False
    """Whether the person chooses how long it thinks."""

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in KINDS if _knows(self.spec, kind)]


class Roster:
    def __init__(self, own: PlayerSpec | None, *, threads: int) -> None:
        """`own` is the player of the command line, which comes first. Raises IkuError if it cannot be built."""
        self.entries: dict[str, Entry] = {}
        if own:
            self.entries[OWN] = _try_out(own, threads)
        for level in LEVELS:
            remark = {min(LEVELS): ": the gentlest", max(LEVELS): ": the strongest"}.get(level, "")
            self.entries[f"level {level}"] = Entry(parse_player(f"level {level}"), f"Level {level}{remark}", (PLAYS,))
        for word, summary, roles in (
            ("mcts", "tree search", (PLAYS, ANALYSES, REVIEWS)),
            ("pro", "professional instinct", (PLAYS, ANALYSES, REVIEWS)),
            ("pro-fast", "quicker instinct", (PLAYS, ANALYSES)),
            ("mc", "flat Monte-Carlo", (PLAYS, ANALYSES)),
            ("playout", "the playout policy", (PLAYS, ANALYSES)),
            ("greedy", "captures and escapes", (PLAYS,)),
            ("random", "any move", (PLAYS,)),
        ):
            spec = parse_player(word)
            spec = replace(spec, settings={"threads": threads}) if word in _THREADED else spec
            self.entries[word] = Entry(spec, f"{word}: {summary}", roles, timed=word == "mcts")

    def pick(self, message: Message, role: str, kind: str) -> PlayerSpec:
        """The one that the field `player` names."""
        entry = self.entries.get(name := message.text("player"))
        if not entry or role not in entry.roles or kind not in entry.kinds:
            raise IkuError(f"this server has no player {name[:40]!r} that {role} {kind.title()}: choose another")
        return entry.spec

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"id": name, "label": entry.label, "roles": entry.roles, "kinds": entry.kinds, "timed": entry.timed}
            | {"name": entry.label if name == OWN else f"iku {name}"}
            for name, entry in self.entries.items()
        ]


def _knows(spec: PlayerSpec, kind: str) -> bool:
    try:
        spec.check_game(kind)
    except IkuError:
        return False
    return True


def _try_out(spec: PlayerSpec, threads: int) -> Entry:
    """Building the player shows what it can do, and that its checkpoint or program is there."""
    label, timed = _label(spec), spec.word in SEARCHES
    with build_analyst(spec) as player:
        if isinstance(player, AnalysingEngine):
            analyses = reviews = any(map(player.client.knows, (KATA, LEELA)))
            label = label if player.name == spec.command else player.name
        else:
            analyses, reviews = True, timed or player.probabilistic
    if spec.word in _THREADED:
        spec = replace(spec, settings={"threads": threads, **spec.settings})
    return Entry(spec, label, (PLAYS, *[ANALYSES] * analyses, *[REVIEWS] * reviews), timed)


def _label(spec: PlayerSpec) -> str:
    """Without the paths, which are no business of a page or a record."""
    source = command_words(spec.command)[0] if spec.command else spec.file
    return f"{spec.word} {PurePath(source).stem}" if source else spec.word if spec.files else str(spec)
