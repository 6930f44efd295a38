"""Floor plans as SVG."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from ..rooms.room import Room
from .drawing import GREY, INK, Label, Mark, Pen, Symbol, draw_rooms, symbol_marks
from .text import printable

CM = 100  # SVG units are centimetres, so that most numbers are short
MARGIN = 30


class Definitions:
    """The symbols and pens of one document, each written once however many plans use it."""

    def __init__(self) -> None:
        self._symbols: dict[Symbol, str] = {}
        self._pens: dict[Pen, str] = {}

    def symbol_id(self, symbol: Symbol) -> str:
        return self._symbols.setdefault(symbol, f"s{len(self._symbols)}")

    def path(self, mark: Mark, digits: int = 0) -> str:
        pen = self._pens.setdefault(mark.pen, f"p{len(self._pens)}")
        return f'<path class="{pen}" d="{"".join(_path_data(path, digits) for path in mark.paths)}"/>'

    def svg(self) -> str:
        """The <defs> element, once every plan is drawn."""
        groups = [
            f'<g id="{name}">{"".join(self.path(mark, 1) for mark in symbol_marks(symbol))}</g>'
            for symbol, name in self._symbols.items()
        ]
        pens = "".join(f".{name}{{{_css(pen)}}}" for pen, name in self._pens.items())
        words = f".words{{font-family:system-ui,sans-serif;text-anchor:middle;fill:{INK}}}.words .type{{fill:#666d73}}"
        return f"<defs><style>{pens}{words}</style>{''.join(groups)}</defs>"


def plan_svg(
    rooms: Sequence[Room], *, labels: bool = True, scale_bar: bool = True, shared: Definitions | None = None
) -> str:
    """A plan of rooms that share their coordinates.

    It stands alone, unless `shared` collects its symbols for a page that holds many plans.
    """
    drawing, definitions = draw_rooms(rooms, labels), shared or Definitions()
    x0, y0, x1, y1 = (CM * bound for bound in drawing.bounds)
    text = max(14, (x1 - x0) / 130) if labels else max(x1 - x0, y1 - y0) / 22  # a bare plan is shown small
    body = [definitions.path(mark) for mark in drawing.marks]
    for stamp in drawing.stamps:
        x, y = _numbers(stamp.at * (CM, -CM), 1)
        place = f"translate({x} {y})rotate({round(-math.degrees(stamp.angle), 1) % 360:g})"
        body.append(f'<use href="#{definitions.symbol_id(stamp.symbol)}" transform="{place}"/>')
    body += [_words(label, 1.2 * text) for label in drawing.labels]
    if scale_bar:
        body.append(_scale_bar(x0, MARGIN + text - y0, x1 - x0, text, definitions))
        y0 -= 3 * text
    box = f"{x0 - MARGIN:.0f} {-y1 - MARGIN:.0f} {x1 - x0 + 2 * MARGIN:.0f} {y1 - y0 + 2 * MARGIN:.0f}"
    if shared:
        return f'<svg viewBox="{box}">{"".join(body)}</svg>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{definitions.svg()}{"".join(body)}</svg>'


def _css(pen: Pen) -> str:
    css = f"fill:{pen.fill or 'none'}"
    if pen.stroke:
        css += f";stroke:{pen.stroke};stroke-width:{pen.width}px;stroke-linejoin:round;vector-effect:non-scaling-stroke"
    return css + (";stroke-dasharray:3 2" if pen.dashed else "")


def _numbers(values: np.ndarray, digits: int) -> list[str]:
    return [f"{value:g}" for value in (values.round(digits) + 0).ravel().tolist()]


def _path_data(points: np.ndarray, digits: int) -> str:
    closed = len(points) > 2 and (points[0] == points[-1]).all()
    numbers = " ".join(_numbers((points[:-1] if closed else points) * (CM, -CM), digits))
    return f"M{numbers.replace(' -', '-')}{'Z' if closed else ''}" if numbers else ""


def _words(label: Label, size: float) -> str:
    title, caption = (line if len(line) <= 40 else line[:39] + "…" for line in label.lines)
    letters = max(len(title), 0.8 * len(caption))
    size = min(size, max(size / 2, 1.7 * CM * label.width / letters))
    title, caption = (escape(printable(line)) for line in (title, caption))
    x, y = _numbers(label.at * (CM, -CM), 0)
    return (
        f'<text class="words" x="{x}" y="{y}" font-size="{size:.1f}"><tspan font-weight="600">{title}</tspan>'
        f'<tspan class="type" x="{x}" dy="1.25em" font-size="80%">{caption}</tspan></text>'
    )


def _scale_bar(x: float, y: float, width: float, text: float, definitions: Definitions) -> str:
    metres = max(m for m in (1, 2, 5, 10, 20, 50) if m == 1 or CM * m <= width / 3)
    bar = np.array([(0, text / 2), (0, 0), (CM * metres, 0), (CM * metres, text / 2)]) + np.array([x, -y])
    return (
        definitions.path(Mark([bar / CM], Pen(stroke=GREY, width=1.2)))
        + f'<text class="words" x="{x + CM * metres / 2:.0f}" y="{y + 1.2 * text:.0f}" font-size="{text:.0f}">'
        + f"{metres} m</text>"
    )
