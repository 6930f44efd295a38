"""From a file to its results: the model, the report and the schedule."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .documents import SUFFIXES, Document, IfcDocument, open_document
from .errors import InputError
from .files import AnyPath, check_outputs, is_same, replacing
from .report.schedule import schedule_csv
from .rooms.outcome import Outcome
from .rooms.room import Room
from .rooms.standards import rules
from .rules.metrics import scores
from .rules.paths import Paths
from .rules.site import Site
from .standards import standards_files
from .wishes import Wishes

Progress = Callable[[list[int]], Iterable[int]]  # wraps the list of rooms, as tqdm does


@dataclass(frozen=True)
class Result:
    outcomes: list[Outcome]
    notes: list[str]  # about the model as a whole, such as where its walls don't close


def rooms(path: AnyPath) -> tuple[list[Room], list[str]]:
    """The rooms of an .ifc, .ifczip or .jsonl file, and notes about it."""
    document = open_document(Path(path))
    return document.rooms, document.notes


def check(
    path: AnyPath, *, report: AnyPath | None = None, schedule: AnyPath | None = None, standards: Sequence[AnyPath] = ()
) -> Result:
    """Score the furniture that is there, whoever placed it."""
    wishes = Wishes(standards=standards).checked()
    check_outputs([report, schedule], [path, *standards_files(standards)])
    document, outcomes = open_document(Path(path)), []
    for room in document.rooms:
        outcomes.append(_scored(Outcome(room, skipped=room.unfit, missing=_missing(room, wishes)), wishes))
    return _tabled(Path(path), Result(outcomes, document.notes), report, schedule)


def _missing(room: Room, wishes: Wishes) -> tuple[str, ...]:
    with wishes.applied():
        if room.unfit or not (programme := wishes.programme(room)):
            return ()
        turning = Paths.among(Site(room), room.entities).missing if rules().turning_circle else ()
        return programme.missing(room.entities) + turning


@dataclass(frozen=True)
class Run:
    """One that writes a changed copy of a file."""

    source: AnyPath
    target: AnyPath
    wishes: Wishes
    report: AnyPath | None
    schedule: AnyPath | None

    def open(self, *other_inputs: AnyPath | None) -> Document:
        if Path(self.target).suffix.lower() not in SUFFIXES:
            raise InputError(f"cannot tell what to write to {self.target}: its name must end in {', '.join(SUFFIXES)}")
        kept = None if is_same(self.source, self.target) else self.source
        check_outputs([self.target, self.report, self.schedule], [kept, *other_inputs])
        document = open_document(Path(self.source))
        if self.wishes.replace and isinstance(document, IfcDocument):
            document.keep_pinned()
        return document

    def save(self, document: Document, changed: dict[int, Outcome]) -> Result:
        document.save(changed, Path(self.target))
        outcomes = [_scored(o, self.wishes) if self.report else o for o in changed.values()]
        return _tabled(Path(self.source), Result(outcomes, document.notes), self.report, self.schedule)


def _scored(outcome: Outcome, wishes: Wishes) -> Outcome:
    room = outcome.room
    if room.unfit or not room.entities:
        return outcome
    return replace(outcome, scores=scores(room, wishes.programme(room)))


def _tabled(source: Path, result: Result, report: AnyPath | None, schedule: AnyPath | None) -> Result:
    if report:
        from .report.page import report_html  # Jinja is slow to import, and most runs ask for no report

        with replacing(Path(report)) as scratch:
            scratch.write_text(report_html(source.name, result.outcomes, result.notes), encoding="utf-8")
    if schedule:
        with replacing(Path(schedule)) as scratch:
            scratch.write_text(schedule_csv(result.outcomes), encoding="utf-8-sig")  # Excel needs the mark
    return result
