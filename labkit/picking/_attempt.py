"""The record of one try at one object."""

from dataclasses import dataclass

from labkit.picking._monitor import Disturbance


@dataclass(frozen=True)
class Attempt:
    """One try at one object. Neither `lifted` nor `released` makes a deposit: only `verified` does.

    Attributes:
        target: the object that was meant, or else the one that the fingers closed on; None if there was neither.
        cause: why it is no deposit, as one of `CAUSES`; or None if it is verified.
        lifted: whether the target was still held at the top of the lift.
        released: whether the hand let go on the tray. An object that it dropped into the tray is verified without.
        start: seconds since the episode began.
        end: likewise.
        physics: what the attempt did to the other objects, and how deep its contacts went.
    """

    target: str | None
    cause: str | None
    lifted: bool
    released: bool
    start: float
    end: float
    physics: Disturbance

    @property
    def verified(self) -> bool:
        """Whether the target was deposited, and was still in the tray when the episode ended."""
        return self.cause is None

    def __repr__(self) -> str:
        return f"{self.target or 'nothing'}: {self.cause or 'verified'}"
