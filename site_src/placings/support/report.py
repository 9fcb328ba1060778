"""What a run has to tell the operator besides its result."""

from dataclasses import dataclass, field

from placings.errors import Problem

NOT_SAVED = (
    "How the games are read is guessed, and a new row could change it. To save it, run"
    " `placings check --write`."
)


@dataclass
class Report:
    """Notes say how input was understood. Warnings need a look, and `--strict` stops on them."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unpublished: set[str] = field(default_factory=set)  # columns and fields that the site omits
    set_aside: list[Problem] = field(default_factory=list)  # by `bad_rows: skip`; they quote cells
    faulty_replays: dict[str, str] = field(default_factory=dict)  # by game; summed up at the end
    is_guessed: bool = field(default=False, compare=False)  # some file has no saved mapping

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def include(self, other: "Report") -> None:
        for text in other.notes:
            self.note(text)
        for text in other.warnings:
            self.warn(text)
        self.unpublished |= other.unpublished
        self.faulty_replays |= other.faulty_replays
