"""The ways in which other people's code fails a point."""

STATUSES = (
    *("ok", "rejected", "crashed", "timed-out", "no-output", "unreadable"),
    *("not-finite", "error"),
)
BROKEN = ("crashed", "timed-out")  # these say nothing about the point's physics


class Unusable(Exception):
    """An output that gives no prediction."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason
