"""The report: one HTML page that needs no other file and runs no script."""

from collections import defaultdict
from collections.abc import Sequence

import jinja2
from markupsafe import Markup

from .. import __version__
from ..rooms.outcome import Outcome
from ..rooms.room import Room
from ..shapes import piece_name
from .measures import METRICS
from .plan import Definitions, plan_svg
from .schedule import counted
from .text import printable


def report_html(title: str, outcomes: Sequence[Outcome], notes: Sequence[str] = ()) -> str:
    """A summary, each storey's plan, each room's pieces and scores, and the rooms that were skipped."""
    definitions = Definitions()

    def plan(rooms: Sequence[Room], labels: bool) -> Markup:
        return Markup(plan_svg(rooms, labels=labels, shared=definitions))

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["piece_name"] = piece_name
    return environment.get_template("page.html").render(
        title=title,
        notes=notes,
        outcomes=outcomes,
        added=[len(o.layouts[0].entities) for o in outcomes if o.layouts and o.layouts[0].entities and not o.skipped],
        storeys=_storeys(outcomes),
        metrics=METRICS,
        counted=counted,
        plan=plan,
        definitions=lambda: Markup(definitions.svg()),
        version=__version__,
    )


def _storeys(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    """From the lowest up."""
    storeys = defaultdict(list)
    for outcome in outcomes:
        storeys[outcome.room.storey_guid, outcome.room.storey].append(outcome)
    return sorted(storeys.values(), key=lambda storey: max((bool(o.room.polygon), o.room.elevation) for o in storey)[1])
