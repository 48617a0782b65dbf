"""Where data came from, and what was understood on the way in."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self


@dataclass(frozen=True)
class Source:
    """Provenance that travels with the data into reports and saved models.

    Attributes
    ----------
    name
        What the data are, with credit to the publisher where it is known.
    files
        Names of the files that were read, without their folders.
    units, quote, compounding
        The conventions of the input, before conversion.
    notes
        Sentences on anything else that was assumed or converted.
    simulated
        Whether the data were drawn from a model.
    recipe
        For official data, the reader and the options that put them together.
    """

    name: str = "Data frame"
    files: tuple[str, ...] = ()
    units: str = "percent"
    quote: str = "zero"
    compounding: str = "continuous"
    notes: tuple[str, ...] = ()
    simulated: bool = False
    recipe: dict[str, Any] | None = field(default=None, hash=False)

    def noting(self, *notes: str) -> Self:
        """The same source with further notes."""
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"files": list(self.files), "notes": list(self.notes)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        return replace(cls(**saved), files=tuple(saved["files"]), notes=tuple(saved["notes"]))


SIMULATED = Source("Simulated data", simulated=True)
