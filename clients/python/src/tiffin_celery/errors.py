from kombu.exceptions import OperationalError


class TiffinError(OperationalError):
    """A call failed. It is what Celery's callers already catch when a broker fails.

    ``status`` is the HTTP status. ``outcome`` is ``"not_stored"``, or ``"unknown"`` if a submit may have been stored.
    """

    def __init__(self, message: str, status: int = 503, outcome: str = "not_stored") -> None:
        super().__init__(message)
        self.status = status
        self.outcome = outcome


class Disconnected(TiffinError):
    """The node can't be reached or is going away, so a new connection may do better."""


class Unsupported(Exception):
    """Tiffin can't honour an option. Nothing was sent."""
