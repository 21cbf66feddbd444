"""Asking a player for its whole opinion of a position, as pictures and reviews do."""

from collections.abc import Callable

from iku.analysis import Analysis, Limit, Player
from iku.errors import IkuError
from iku.gtp.analysing import DEFAULT_SECONDS, AnalysingEngine
from iku.players.spec import PlayerSpec
from iku.rules.board import Board
from iku.rules.moves import Colour

SEARCHES = ("mcts", "mc", "engine")
DEFAULT_PLAYOUTS = 10_000
DOUBLINGS = 4


def build_analyst(spec: PlayerSpec, *, seed: int | None = None) -> Player:
    """As `spec.build`, but an outside engine is asked to analyse rather than to move, and goes by its own name."""
    if spec.word == "curses":
        raise IkuError("curses is you, and gives no analysis: use pro, mcts or an engine")
    if spec.word != "engine":
        return spec.build(seed=seed)
    engine = AnalysingEngine(str(spec.command), **spec.settings, seed=seed)
    try:
        engine.name = " ".join(engine.client.identify()).strip()[:60] or engine.name
    except BaseException:
        engine.close()
        raise
    return engine


def budget_of(spec: PlayerSpec, *, playouts: int | None = None, seconds: float | None = None) -> Limit:
    """What is given, or else the player's own budget, or else the usual one."""
    if playouts is None and seconds is None:
        playouts, seconds = spec.settings.get("playouts"), spec.settings.get("seconds")
    if playouts is None and seconds is None:
        return Limit(seconds=DEFAULT_SECONDS) if spec.word == "engine" else Limit(playouts=DEFAULT_PLAYOUTS)
    return Limit(playouts=playouts, seconds=seconds)


def deepening(
    player: Player, board: Board, colour: Colour, budget: Limit, progress: Callable[[float], None] = lambda share: None
) -> list[Analysis]:
    """Snapshots of one search at doubling budgets, of which the last has had it all."""
    snapshots: list[Analysis] = []
    done = 0.0
    for share in (0.5**step for step in range(DOUBLINGS, -1, -1)):
        # A search keeps its tree, so its playouts are counted from the start but its seconds from the last snapshot.
        playouts = budget.playouts and max(round(share * budget.playouts), 1)
        limit = Limit(playouts=playouts, seconds=budget.seconds and (share - done) * budget.seconds)
        analysis = player.analyse(board, colour, limit=limit)
        snapshots = [*(older for older in snapshots if older.playouts != analysis.playouts), analysis]
        progress(done := share)
    return snapshots
