"""How a run tells whoever is watching how far it is."""


class Progress:
    """This one tells nobody."""

    def stage(self, title: str) -> None:
        """A stage begins."""

    def update(self, fraction: float, note: str = "") -> None:
        """So much of the stage is done."""
