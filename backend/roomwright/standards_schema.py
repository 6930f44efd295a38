"""What a standards file may say. Lengths and areas come out in metres, and a mistake is named by its key."""

import difflib
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from .rooms.catalogue import LONGEST
from .rooms.naming import ROOM_TYPES
from .rooms.standards import SHIPPED, Standards, Table
from .rules.likes import LIKES

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}


def _hint(name: object, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(str(name), list(known), 1)
    return f'; did you mean "{close[0]}"?' if close else ""


def _one_of(known: Iterable[str], what: str) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(f'there is no {what} "{name}"{_hint(name, known)}')
        return name

    return AfterValidator(check)


def _metres(least: float = 0.0, most: float = LONGEST) -> AfterValidator:
    def convert(value: float, info: ValidationInfo) -> float:
        units = str(info.context)
        if not least <= (metres := round(value * UNITS[units], 4)) <= most:
            low, high = least / UNITS[units], most / UNITS[units]
            raise ValueError(f'{value:g} is not between {low:.4g} and {high:.5g}, as the file has units = "{units}"')
        return metres

    return AfterValidator(convert)


def _square_metres(value: float, info: ValidationInfo) -> float:
    return value * UNITS["ft"] ** 2 if info.context in ("in", "ft") else value


def _family(name: str) -> str:
    return SHIPPED.pieces[name].get("family", name)


def _brings(name: str) -> set[str]:
    """The families of a piece and of all that may come with it."""
    return {_family(name)}.union(*(_brings(companion["piece"]) for companion in SHIPPED.pieces[name].get("with", ())))


def _rising(numbers: tuple) -> tuple:
    if numbers[0] > numbers[1]:
        raise ValueError("the least must come before the most")
    return numbers


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Length = Annotated[Number, _metres()]
Side = Annotated[Number, _metres(0.005)]
Width = Annotated[Number, _metres(0.2, 3.0)]
Area = Annotated[Number, Field(ge=0), AfterValidator(_square_metres)]
Count = Annotated[int, Field(strict=True, ge=0, le=200)]
Span = Annotated[tuple[Length, Length, Number], AfterValidator(_rising)]
PieceName = Annotated[str, _one_of(SHIPPED.pieces, "piece")]
Family = Annotated[str, _one_of(set(map(_family, SHIPPED.pieces)), "family")]


class Part(BaseModel):
    """Defaults stand only for "not given"; what is not given stays as it was."""

    model_config = ConfigDict(extra="forbid")


class Rules(Part):
    path: Width = 0
    least_path: Width = 0
    door: Width = 0
    least_door: Width = 0
    latch: Annotated[Number, _metres(0, 3.0)] = 0
    turning_circle: Annotated[Number, _metres(0, 3.0)] = 0
    squeeze: Annotated[Number, Field(ge=0.5, le=1)] = 1
    kitchen_units: list[Annotated[Number, _metres(0.1, 1.5)]] = Field(default=[], min_length=1)


class Clearance(Part):
    front: Length = 0
    back: Length = 0
    sides: Length = 0
    one_side: Length = 0
    sides_from: Length = 0
    front_width: Side = 0
    up_to: Length = 0


class Piece(Part):
    sizes: list[tuple[Side, Side, Side]] = Field(default=[], min_length=1, max_length=16)
    z: Length = 0
    headroom: Length = 0
    clear: Clearance = Clearance()
    tight: Clearance = Clearance()
    likes: dict[Annotated[str, _one_of(LIKES, "like")], Number] = {}
    near: dict[Family, Span] = {}
    away: dict[Family, tuple[Side, Number]] = {}
    faces: dict[Family, Span] = {}
    backs_on: dict[Family, Span] = {}
    beside: dict[Family, Number] = {}
    lines_up: dict[Family, Number] = {}

    @field_validator("sizes")
    @classmethod
    def _widest_first(cls, sizes: list[tuple]) -> list[tuple]:
        return sorted(sizes, key=lambda size: -size[0])


class Want(Part):
    any: list[PieceName] = Field(min_length=1)
    otherwise: list[PieceName] = Field([], alias="else")
    count: Annotated[tuple[Count, Count], AfterValidator(_rising)] = (0, 1)
    area_each: Annotated[Area, Field(gt=0)] = 0
    min_area: Area = 0
    max_area: Area = 0
    max_width: Side = 0
    worth: Number = 0
    once: bool = False


class Programme(Part):
    serves: dict[Annotated[str, _one_of(ROOM_TYPES, "room type")], Area] = Field({}, alias="for")
    zone_area: Annotated[Area, Field(ge=15)] = 0
    wants: list[Want] = Field([], max_length=40)

    @field_validator("wants")
    @classmethod
    def _hosted(cls, wants: list[Want]) -> list[Want]:
        names = (name for want in wants for name in (*want.any, *want.otherwise))
        brought = {family for name in names if "stands" in SHIPPED.pieces[name] for family in _brings(name)}
        if lone := [want.any[0] for want in wants if brought.isdisjoint(map(_family, want.any))]:
            raise ValueError(f'"{lone[0]}" only comes with another piece, and no want has that one')
        return wants


class File(Part):
    units: Literal["m", "cm", "mm", "in", "ft"] = "m"
    rules: Rules = Rules()
    pieces: dict[PieceName, Piece] = {}
    programmes: dict[str, Programme] = {}


_KEYS = {field.alias or name for part in Part.__subclasses__() for name, field in part.model_fields.items()}


def checked(table: Table, before: Standards) -> Table:
    """The changes that a file makes to the standards before it. Raises ValueError."""
    units = str(table.get("units", "m")).strip().lower()
    try:
        file = File.model_validate(table | {"units": units}, context=units if units in UNITS else "m")
    except ValidationError as error:
        raise ValueError(_worded(error.errors()[0])) from error
    changes = file.model_dump(by_alias=True, exclude_unset=True)
    for name, entry in changes.get("programmes", {}).items():
        if name not in before.programmes and name not in ROOM_TYPES and "for" not in entry:
            hint = _hint(name, before.programmes) or "; say with `for` which types it serves"
            raise ValueError(f"{_key(('programmes', name))}: there is no such programme or room type{hint}")
        if name not in before.programmes and "wants" not in entry:
            raise ValueError(f"{_key(('programmes', name, 'wants'))}: a new programme needs this key")
    return changes


def _worded(error: Any) -> str:
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        message = f"there is no such key here{_hint(error['loc'][-1], _KEYS - {error['loc'][-1]})}"
    elif error["type"] in ("model_type", "dict_type", "list_type", "tuple_type"):
        message = f"it should be a {'table' if error['type'] in ('model_type', 'dict_type') else 'list'}"
    return f"{_key(error['loc'])}: {message[0].lower()}{message[1:]}"


def _key(path: Iterable[str | int]) -> str:
    """As TOML writes it, with the entries of a list counted from 1.

    >>> _key(("pieces", "double bed", "sizes", 0))
    'pieces."double bed".sizes[1]'
    """
    steps = (step for step in path if step != "[key]")
    return "".join(f"[{s + 1}]" if isinstance(s, int) else f'."{s}"' if " " in s else f".{s}" for s in steps)[1:]
