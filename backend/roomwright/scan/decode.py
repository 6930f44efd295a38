"""Writing the script, held to its grammar.

Sections come in order, and a step points only at a token whose proposal no earlier element has used up. Each step
uses up at least one, so a script always ends, and never repeats itself. Nothing is sampled.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from .boxes import boxes_of, overlap, within
from .cells import one_a_cell
from .fitting.scene import Written
from .nearby import Nearby
from .parser import SECTIONS, Parser, Tokens
from .scene import KINDS, Element
from .vocabulary import CATEGORIES, SECTION_OF
from .voxels import Voxels

TILE = 12.0  # metres; a larger storey is written as several scripts
FAINTEST = -3.0  # the logit under which a proposal is not considered
BARS = (-1.7, -0.6, -0.45)  # by section, the logit under which it closes; walls are checked against the points later
MIX = 0.3  # how much of that logit is the decoder's choice of pointing over closing; the rest is the token's score
DOUBT = (0.0, 0.0, 1.5)  # how far under its bar an element is still written, for the points to confirm
REACH = 3.0  # metres from an element beyond which no token is taken to propose it
WALLS, OPENINGS, FURNITURE = range(SECTIONS)


class Proposals:
    """One section's proposals, and which of them are still unused."""

    def __init__(self, tokens: Tokens, section: int, allowed: Tensor) -> None:
        self.section, self.rows = section, (allowed & (tokens.scores[:, section] > FAINTEST)).nonzero()[:, 0]
        self.features, self.at = tokens.features[self.rows], tokens.at[self.rows]
        self.scores, self.fields = tokens.scores[self.rows, section], tokens.fields[self.rows, section]
        foreign = torch.tensor(SECTION_OF) != section
        self.categories = tokens.categories[self.rows].masked_fill(foreign, -torch.inf)
        self.boxes, self.names = boxes_of(self.fields, self.at), self.categories.argmax(1)
        self.unused, self._nearby = torch.ones(len(self.rows), dtype=torch.bool), Nearby(self.at.numpy())

    def around(self, place: Tensor, reach: float) -> Tensor:
        """The rows of the unused ones in a square."""
        rows = torch.from_numpy(self._nearby.around(place.numpy(), reach))
        return rows[self.unused[rows]]

    def take(self, row: int, fields: Tensor, categories: Tensor) -> Element:
        """Use up the proposals for the same element. Those that agree with it have a say in its box and name."""
        box = boxes_of(fields, self.at[row])
        rows = self.around(box, float(box[3:5].max()) / 2 + REACH)
        iou, inside = overlap(box, self.boxes[rows])
        if self.section == FURNITURE:
            same = (iou > 0.3) | ((inside > 0.65) & ((self.names[rows] == self.names[row]) | (iou > 0.15)))
        else:
            along, across = within(self.at[rows, :2] - box[:2], box[6]).abs().unbind(1)
            on = (along < box[3] / 2 + 0.1) & (across < 0.17) if self.section == WALLS else inside > 0.5
            same = ((self.boxes[rows, 6] - box[6]).cos() > 0.8) & (on | (iou > 0.2))
        if self.section != WALLS and len(voters := rows[same & (iou > 0.5)]):
            box, categories = self._voted(row, box, categories, voters)
        self.unused[rows[same]] = self.unused[row] = False
        return _element(box, CATEGORIES[int(categories.argmax())])

    def _voted(self, row: int, box: Tensor, categories: Tensor, voters: Tensor) -> tuple[Tensor, Tensor]:
        others, weights = self.boxes[voters], self.scores[voters].sigmoid()[:, None] ** 4
        own, crossed = self.scores[row].sigmoid() ** 4, (others[:, 6:] - box[6]).sin().abs() > 0.707
        others = torch.where(crossed, others[:, [0, 1, 2, 4, 3, 5]], others[:, :6])
        mean = ((others * weights).sum(0) + own * box[:6]) / (weights.sum() + own)
        votes = own * categories.softmax(0) + (self.categories[voters].softmax(1) * weights).sum(0)
        return torch.cat([mean, box[6:]]), votes


def _element(box: Tensor, name: str) -> Element:
    x, y, z, width, depth, height, facing = box.tolist()
    if name in KINDS:
        return Element(name, (x, y, z), (width, 0.0, height), facing)
    return Element("furniture", (x, y, z), (width, depth, height), facing, name)


def write(
    parser: Parser, voxels: Voxels, tokens: Tokens, allowed: Tensor | None = None, eagerness: float = 0.0
) -> Iterator[Written]:
    """`allowed` (tokens, sections) narrows what may be pointed at."""
    allowed = torch.ones_like(tokens.scores, dtype=torch.bool) if allowed is None else allowed
    sections = [Proposals(tokens, section, allowed[:, section]) for section in range(SECTIONS)]
    memory, columns = parser.memory(tokens, voxels), Nearby(voxels.grids[-1].centres.numpy())
    corner = tokens.at[:, :2].amin(0) - 0.01  # so that no token lies on the edge of a tile
    places = tokens.at[:, :2] - corner
    for middle in corner + (places[one_a_cell(places.numpy(), TILE)] // TILE + 0.5).unique(dim=0) * TILE:
        near, here = columns.around(middle.numpy(), TILE / 2 + 1), [each.around(middle, TILE / 2) for each in sections]
        yield from _script(parser, memory[None, near], sections, here, eagerness)


def _script(
    parser: Parser, memory: Tensor, sections: list[Proposals], here: list[Tensor], eagerness: float
) -> Iterator[Written]:
    decoder, blank = parser.decoder, memory.new_zeros(memory.shape[-1])
    words, steps = [blank], list[int]()
    for proposals, rows in zip(sections, here, strict=True):
        keys = decoder.located(proposals.features[rows], proposals.at[rows])
        while True:
            steps.append(proposals.section)
            if not (unused := proposals.unused[rows]).any():
                break
            state = decoder(torch.stack(words)[None], torch.tensor([steps]), memory)[0, -1]
            added, close = decoder.pointing(state, keys)
            logit, best = (proposals.scores[rows] + added).masked_fill(~unused, -torch.inf).max(0)
            row = int(rows[best])
            margin = float(proposals.scores[row].lerp(logit - close, MIX)) + eagerness - BARS[proposals.section]
            if margin < -DOUBT[proposals.section]:
                break
            features, fields = proposals.features[row], proposals.fields[row]
            words.append(decoder.word(features, fields, proposals.at[row]))
            element = proposals.take(row, *decoder.corrected(state, features, fields, proposals.categories[row]))
            yield Written(element, proposals.at[row].numpy(), margin >= 0)
        words.append(blank)
