"""Meshes of real furniture and belongings, from Sweet Home 3D's libraries (CC0 and CC BY)."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from roomwright.errors import InputError
from roomwright.files import check_outputs, replacing

from .soup import Soup, fitted

MOST_TRIANGLES = 1000
# The first pattern that is found in a model's name decides. `None` leaves it out.
NAMES = {
    r"opened|mattress|sleeping|cooktop|induction|technical|football|tennis|pool|piano$|living room|children|high chair"
    r"|shower (door|head|curtain)|table fan|ryokan|class seat"
    r"|ottoman|changing|dressing|corner cab|island ext|oven": None,
    r"bedside": "nightstand",
    r"sofa|couch|day bed": "sofa",
    r"\bbed$|^crib|^futon$": "bed",
    r"wardrobe": "wardrobe",
    r"dresser|^chest$": "dresser",
    r"^desk( table)?$|wooden desk": "desk",
    r"bar (stool|chair)|^stool": "bar stool",
    r"armchair": "armchair",
    r"(?<!wheel)chair": "chair",
    r"^(piano |painted )?bench|^puff": "bench",
    r"coffee table|rattan table": "coffee table",
    r"round table|cafe table|bar table": "round table",
    r"\btable\b": "dining table",
    r"tv stand": "tv stand",
    r"^tv$|flat tv": "tv",
    r"bookcase|^(vertical )?shelves": "bookcase",
    r"cupboard|high cabinet|filing|television cabinet": "cupboard",
    r"fridge|refrigerator": "refrigerator",
    r"large stove": "cooker",
    r"washing machine|dryer": "washing machine",
    r"toilets|bidet": "toilet",
    r"urinal": "urinal",
    r"washbasin|lavatory": "washbasin",
    r"vanity": "vanity",
    r"\bbath$|bathtub": "bathtub",
    r"shower stall": "shower",
    r"plant$|yucca|ficus|spathiphyllum": "plant",
    r"radiator": "radiator",
    r"^(hanging light|pendant lamp|ceiling (lamp|fan)|chandelier|fluorescent light|track)": "pendant",
}
_NO_CLUTTER = r"cabinet|island|sink|railing|fence|lying|sitting|holding|box$|safe|freezer|workbench|blind|curtain"
_OUTDOORS = ("Exterior", "Vehicles", "Doors and windows", "Staircases")


class Model(NamedTuple):
    soup: Soup  # at its own size, standing on the origin, its front towards -Y
    size: np.ndarray


Stock = dict[str, list[Model]]


def _category(name: str, shelf: str, size: np.ndarray) -> str | None:
    """Besides furniture: "small" things stand on it, and "loose" ones on the floor."""
    if shelf in _OUTDOORS and not re.search(r"rattan|cafe|teck|^(painted )?bench", name):
        return None
    for pattern, category in NAMES.items():
        if re.search(pattern, name):
            return category and _by_size(category, shelf, size)
    if re.search(_NO_CLUTTER, name) or size.min() < 0.1 or size.max() > 1.9:
        return None
    return "small" if size.max() < 0.6 else "loose"


def _by_size(category: str, shelf: str, size: np.ndarray) -> str:
    width, _, height = size
    if shelf == "Office" and category in ("chair", "armchair") and width < 0.7:
        return "office chair"
    if category == "bed":
        return "double bed" if width > 1.25 else "single bed"
    if category == "dining table" and height < 0.6:
        return "coffee table"
    return "small" if category == "plant" and height < 0.55 else category


def _models(library: Path) -> Iterator[tuple[str, Soup, np.ndarray]]:
    import trimesh  # slow, and the simulator does without it

    with zipfile.ZipFile(library) as archive:
        entries: dict[str, dict[str, str]] = defaultdict(dict)
        listing = archive.read("PluginFurnitureCatalog.properties").decode("latin-1")
        for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*?)\r?$", listing, re.MULTILINE):
            entries[number][key] = value
        for entry in entries.values():
            size = np.array([float(entry[side]) / 100 for side in ("width", "depth", "height")])
            if category := _category(entry["name"].lower(), entry["category"], size):
                # Materials and normals only slow the reader down.
                lines = re.findall(rb"^[vf] .*", archive.read(entry["model"].lstrip("/")), re.MULTILINE)
                text = io.BytesIO(re.sub(rb"/\S*", b"", b"\n".join(lines)))
                mesh = trimesh.load_mesh(text, file_type="obj", process=False)
                rotation = np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float).reshape(3, 3)
                upright = (mesh.vertices @ rotation.T)[:, (0, 2, 1)] * (1, -1, 1)
                mesh = trimesh.Trimesh((fitted(upright[None], size)[0] * 200).round() / 200, mesh.faces)
                mesh.update_faces(mesh.nondegenerate_faces() & mesh.unique_faces())
                most = MOST_TRIANGLES // (4 if category == "small" else 1)
                if len(mesh.faces) > most:
                    mesh = mesh.simplify_quadric_decimation(face_count=most)
                if 0 < len(mesh.faces) < 6 * MOST_TRIANGLES:
                    yield category, np.asarray(mesh.triangles).clip(-size * (0.5, 0.5, 0), size * (0.5, 0.5, 1)), size


def gather(folder: Path, path: Path) -> None:
    """Simplify the models of the .sh3f libraries in `folder` into one file."""
    check_outputs([path], libraries := sorted(folder.glob("*.sh3f")))
    try:
        models = [model for library in libraries for model in _models(library)]
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"a library in {folder} is damaged: {error}") from error
    if not models:
        raise InputError(f"{folder} has no .sh3f library of furniture; Debian's sweethome3d-furniture brings some")
    categories, soups, sizes = zip(*models, strict=True)
    packed = np.concatenate([((fitted(soup, 1) + np.array([0.5, 0.5, 0])) * 255).round() for soup in soups])
    with replacing(path) as scratch, scratch.open("wb") as file:
        counts = [len(soup) for soup in soups]
        np.savez_compressed(file, categories=categories, sizes=sizes, counts=counts, soup=packed.astype(np.uint8))


def load_stock(path: Path) -> Stock:
    stock: Stock = defaultdict(list)
    try:
        with np.load(path) as file:
            categories, sizes, counts, packed = (file[name] for name in ("categories", "sizes", "counts", "soup"))
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a file from `roomwright-train scan stock`") from error
    soups = np.split(packed.astype(np.float32), counts.cumsum()[:-1])
    for category, soup, size in zip(categories.tolist(), soups, sizes, strict=True):
        stock[category].append(Model(fitted(soup, size), size))
    return dict(stock)
