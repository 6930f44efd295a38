"""What the name of a room or of a piece of furniture says, from the lists in `assets`."""

import re
import unicodedata
from functools import cache, lru_cache

from ..files import read_asset
from .room import OTHER, Size

FURNISHED_TYPES = (
    "bedroom", "main bedroom", "single bedroom", "living room", "dining room", "kitchen", "living dining",
    "open-plan living", "studio", "bathroom", "washroom", "toilet", "public toilet", "office", "study", "meeting room",
    "classroom", "break room", "waiting room", "laundry", "entrance hall", "dressing room", "storage",
)  # fmt: skip
EMPTY_TYPES = ("corridor", "stairs", "shaft", "outdoor", "garage", "plant room", "other")
ROOM_TYPES = FURNISHED_TYPES + EMPTY_TYPES

_ROOMS, _FURNITURE = "room_names.toml", "furniture_names.toml"
_UNSPACED = re.compile("[\u3040-\u9fff]+")  # Japanese and Chinese
_PLAIN = str.maketrans(
    {"ø": "o", "æ": "a", "œ": "o", "ł": "l", "đ": "d", "ı": "i"} | dict.fromkeys(map(chr, range(0x300, 0x370)))
)
_WITH = re.compile("(?i)[ _](?:with|w|and|for|mit|und|für|avec|et|con)[ _/-]")
_PARTS = {"living dining": {"living room", "dining room"}, "open-plan living": {"living room", "kitchen"}}


def type_from_name(text: str) -> str | None:
    """The room type that a name states, if any.

    >>> [type_from_name(name) for name in ("GÄSTE-WC", "Wohnen/Essen/Kochen", "主寝室", "Room 12")]
    ['toilet', 'open-plan living', 'main bedroom', None]
    """
    if text.casefold() in ROOM_TYPES:
        return text.casefold()
    found = _meanings(text, _ROOMS, "names") or _meanings(text, _ROOMS, "weak")
    if not found:
        return None
    first, parts = found[0], {part for kind in found for part in _PARTS.get(kind, {kind})}
    if first in ("kitchen", "living room", "living dining"):
        return next((kind for kind in reversed(_PARTS) if _PARTS[kind] <= parts), first)
    if first == "toilet" and _says(text, _ROOMS, "public"):
        return "public toilet"
    if first == "bedroom":
        return next((f"{kind} bedroom" for kind in ("main", "single") if _says(text, _ROOMS, kind)), first)
    return first


def broad_type(room_type: str) -> str:
    """Bedrooms differ by their area, which is no reason to keep them apart in a search."""
    return "bedroom" if room_type.endswith("bedroom") else room_type


def names_an_area(text: str) -> bool:
    """Whether a space is named as a measured area, such as a storey's gross floor area."""
    return _says(text, _ROOMS, "gross")


def names_a_basement(text: str) -> bool:
    return _says(text, _ROOMS, "basement")


def names_a_wall(text: str) -> bool:
    return _says(text, _FURNITURE, "wall")


def names_a_radiator(text: str) -> bool:
    return _says(text, _FURNITURE, "radiator")


def names_nothing_solid(text: str) -> bool:
    """Whether a proxy is named as lettering, a marker, terrain or entourage."""
    return _says(text, _FURNITURE, "immaterial")


def names_no_kind(text: str) -> bool:
    """Whether a name is only a number or a word such as "Furniture"."""
    return not _patterns(_FURNITURE, "generic")["generic"].sub("", _fold(text)).strip()


def category_from_words(text: str) -> str | None:
    """The category that a name states; OTHER for a known thing that the catalogue lacks."""
    head = _WITH.split(text)[0]  # a table with chairs is a table
    return next(iter(_meanings(head, _FURNITURE, "names") or _meanings(text, _FURNITURE, "names")), None)


def category_from_name(text: str, size: Size) -> str:
    """The catalogue category of a named piece, or OTHER. Its size settles what the name leaves open.

    >>> category_from_name("M_Bed-Standard", (0.9, 2.0, 0.6)), category_from_name("Desk chair", (0.6, 0.6, 1.0))
    ('single bed', 'office chair')
    """
    category = category_from_words(text) or OTHER
    (short, long), height = sorted(size[:2]), size[2]
    match category:
        case "double bed" | "single bed":
            return OTHER if long < 1.1 else "double bed" if short > 1.25 else "single bed"
        case "base cabinet" | "dining table" if height < 0.2:
            return "worktop"
        case "dining table" | "coffee table" if long < 0.7:
            return "side table"
        case "dining table" if height < 0.55:
            return "coffee table"
        case "chair" if short > 0.72:
            return "sofa" if long > 1.4 else "armchair"
        case "base cabinet" if height > 1.4 and long < 1.3:
            return "cupboard"
        case "toilet" | "bathtub" | "shower" | "sofa" | "desk" | "wardrobe" if short < 0.25:
            return OTHER  # a flush plate, a screen or a door
    return category


def unaccented(text: str) -> str:
    """In lower case and without accents, which capitals often drop."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN))


def _fold(text: str) -> str:
    """Only the words, in which "Küche" and "KUECHE" are the same."""
    text = _UNSPACED.sub(r" \g<0> ", re.sub("(?<=[aou])e", "", unaccented(text)))
    return " ".join(re.findall(r"(?:[^\W\d_]|\*)+", text))


def _spellings(text: str) -> list[str]:
    """A name as it stands, and with CamelCase taken apart."""
    text = text[:300].replace("*", " ")
    return list(dict.fromkeys(map(_fold, (re.sub("(?<=[a-z])(?=[A-Z])", " ", text), text))))


def _pattern(terms: str) -> re.Pattern[str]:
    options = []
    for term in sorted(map(_fold, terms.split(",")), key=len, reverse=True):
        start, end = ("" if edge == "*" or _UNSPACED.match(edge) else r"\b" for edge in (term[0], term[-1]))
        options.append(start + term.strip("*").replace("*", r"\w*") + end)
    return re.compile("|".join(options))


@cache
def _patterns(asset: str, key: str) -> dict[str, re.Pattern[str]]:
    entry = read_asset(asset)[key]
    return {meaning: _pattern(terms) for meaning, terms in (entry if isinstance(entry, dict) else {key: entry}).items()}


@lru_cache(maxsize=4096)
def _meanings(text: str, asset: str, key: str) -> tuple[str, ...]:
    """What the terms in a name mean, in the list's order, leaving out terms that lie within longer ones."""
    for words in _spellings(text):
        found = [(m, *hit.span()) for m, pattern in _patterns(asset, key).items() for hit in pattern.finditer(words)]
        if found:
            return tuple(m for m, a, b in found if not any(c <= a and b <= d and d - c > b - a for _, c, d in found))
    return ()


def _says(text: str, asset: str, key: str) -> bool:
    return bool(_meanings(text, asset, key))
