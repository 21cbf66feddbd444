"""The errors that iku raises for a user's mistake. Each message is one line that names the cause."""


class IkuError(ValueError):
    """Bad input or an impossible request. The command line prints it and exits with status 2."""


class IllegalMove(IkuError):
    """A move that the rules forbid."""
