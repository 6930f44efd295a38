"""What the scan model can tell apart."""

from enum import IntEnum


class Surface(IntEnum):
    """What a point lies on."""

    OTHER = 0
    FLOOR = 1
    CEILING = 2
    WALL = 3
    DOOR = 4
    WINDOW = 5
    FURNITURE = 6


class Group(IntEnum):
    """The paper's four states."""

    OTHER = 0
    FURNITURE = 1
    WALL = 2
    OPENING = 3


GROUP_OF = (0, 0, 0, 2, 3, 3, 1)  # by surface
COLOUR_OF = ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1))  # by group

FURNITURE = (
    "double bed", "single bed", "nightstand", "wardrobe", "dresser", "desk", "office chair", "chair", "bar stool",
    "armchair", "sofa", "bench", "coffee table", "side table", "dining table", "round table", "tv stand", "tv",
    "bookcase", "sideboard", "cupboard", "kitchen run", "kitchen island", "wall cabinet", "refrigerator", "cooker",
    "washing machine", "toilet", "urinal", "washbasin", "vanity", "bathtub", "shower", "plant", "floor lamp",
)  # fmt: skip
CATEGORIES = ("wall", "door", "window", *FURNITURE)
# A script has three sections, in this order: walls, openings, furniture.
SECTION_OF = (0, 1, 1, *[2] * len(FURNITURE))  # by category
SECTION_GROUPS = (Group.WALL, Group.OPENING, Group.FURNITURE)
