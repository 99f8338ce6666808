"""A candidate for a missing import, and when the evidence for one clearly beats that for another."""

from dataclasses import dataclass
from enum import IntEnum

from clinic.fixers.python.modules import Target

CLEAR_MAJORITY = 9


class Evidence(IntEnum):
    """From the strongest to the weakest."""

    THIS_FILE = 0  # Another function of the file imports it.
    LAST_COMMIT = 1
    OTHER_FILES = 2
    DEFINITION = 3
    CONVENTION = 4
    NEIGHBOUR = 5  # A library module that the file already takes names from has it.
    LIBRARY = 6


class Place(IntEnum):
    """Where an import is known to work, from the widest to the narrowest."""

    TOP = 0
    FUNCTION = 1
    TYPE_CHECKING = 2
    GUARD = 3  # Only under a `try` or a test of the platform, which a person must write.


@dataclass(frozen=True)
class Candidate:
    module: str  # A key. Without a `name`, the module itself is what gets imported.
    name: str | None
    target: Target
    evidence: Evidence
    votes: int = 0  # The files that import it so.
    place: Place = Place.TOP
    near: bool = False  # The file already takes other names from that module.

    @property
    def rank(self) -> tuple[object, ...]:
        return (
            min(self.evidence, Evidence.DEFINITION),
            -self.votes,
            self.evidence,
            not self.near,
            len(self.module),
        )

    def beats(self, other: Candidate) -> bool:
        """`other` ranks lower, and means something else."""
        if self.evidence < Evidence.OTHER_FILES:
            return other.evidence > self.evidence
        if self.target.shape == "module" and other.target.shape != "module":
            return self.votes >= other.votes  # The module is known to have every attribute that is used.
        if other.near:
            return other.evidence is Evidence.NEIGHBOUR and (self.votes > 1 or self.near)
        if not self.votes:
            return self.near and self.evidence is Evidence.DEFINITION
        if other.votes:
            return self.votes >= CLEAR_MAJORITY * other.votes
        return self.votes > 1 or self.near

    @property
    def reason(self) -> str:
        return {
            Evidence.THIS_FILE: "this file imports it so elsewhere",
            Evidence.LAST_COMMIT: "this file imported it so in the last commit",
            Evidence.OTHER_FILES: f"{self.votes} other file{' imports' if self.votes == 1 else 's import'} it so",
            Evidence.DEFINITION: f"the project's only definition of it is {self.target.module}",
            Evidence.CONVENTION: "it is what the name usually means, and it fits the use",
            Evidence.NEIGHBOUR: f"{self.module} has it, and the file already imports from there",
            Evidence.LIBRARY: f"only {self.module} has it, among the standard library and the dependencies",
        }[self.evidence]
