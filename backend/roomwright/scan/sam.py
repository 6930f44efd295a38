"""The object at a clicked point, by a SAM model. Needs the `sam` extra."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
import torch
from PIL import Image
from scipy import ndimage

from ..errors import InputError
from .cells import clusters_of
from .cloud import Photograph
from .views import REACH, View, on_floor, photographed, rendered

DEFAULT_MODEL = "facebook/sam2.1-hiera-tiny"
SIDE = 1024  # of the pictures that SAM takes
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)  # of its training pictures
GROWTH = 0.15  # metres by which a mask's edge moves when it is fully grown or trimmed
SMALLEST, LARGEST = 0.6, 4.5  # metres across: less is a thing on the furniture, and more a part of the room


def sam_mask(
    points: np.ndarray,
    colours: np.ndarray | None,
    click: Sequence[float] | np.ndarray,
    model: str = DEFAULT_MODEL,
    eye: Sequence[float] | np.ndarray | None = None,
    photographs: Sequence[Photograph] | None = None,
    grow: float = 0.0,
) -> np.ndarray:
    """(M,) bool. Points, click, eye and photographs are in the working frame; `model` is a SAM 2's name or folder.

    The picture is the one of `photographs` that shows the click best, so give only one if it was clicked. Where none
    shows it, the points are drawn. `grow` runs from -1, which trims the mask, to 1.
    """
    distances = np.linalg.norm(points - click, axis=1)
    if distances.min() > 0.5:
        raise InputError("the scan has no point within half a metre of the click")
    network, click = _network(model), points[distances.argmin()].astype(float)
    near, mask = distances < REACH, np.zeros(len(points), bool)
    points, colours = points[near], None if colours is None else colours[near]
    view = photographed(photographs or (), click)
    view = view or rendered(points, colours, click, None if eye is None else np.asarray(eye, float))
    mask[near] = whole_object(*_segmented(network, view.picture, view.pixel_of(click)), view, points, click, grow)
    return mask


def whole_object(
    masks: np.ndarray, scores: np.ndarray, view: View, points: np.ndarray, click: np.ndarray, grow: float = 0.0
) -> np.ndarray:
    """The points of the largest of a picture's masks that has the size of furniture and a fair score.

    SAM offers a detail, a part and a whole. Its best score often goes to the detail.
    """
    seen, pixels = view.seen(points)
    above = ~on_floor(points[seen, 2])

    def lifted(mask: np.ndarray) -> np.ndarray:
        if not len(inside := seen[mask[pixels[:, 1], pixels[:, 0]] & above]):
            return inside
        labels = clusters_of(points[inside], 0.12)  # the edge of a mask catches some of the background
        return inside[labels == labels[np.linalg.norm(points[inside] - click, axis=1).argmin()]]

    offered = zip(masks, map(lifted, masks), np.divide(scores, max(scores)), strict=True)
    options = [each for each in offered if len(each[1])]
    if not options:
        raise InputError("SAM finds no object at the click")
    mask, own, _ = max(options, key=lambda option: _merit(option[0], points[option[1]], option[2]))
    if grow and len(resized := lifted(_grown(mask, grow * GROWTH * view.pixels_a_metre(click)))):
        own = resized
    return _with_hidden(own, seen, points)


def _merit(mask: np.ndarray, points: np.ndarray, score: float) -> tuple[bool, bool, bool, int]:
    """`score` is a share of the best one."""
    rims = sum(rim.mean() > 0.1 for rim in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
    across = float(np.linalg.norm(np.ptp(points, axis=0)))
    fits = bool(rims < 2 and across < LARGEST)
    sized = fits and across > SMALLEST
    trusted = sized and score >= 0.55
    return fits, sized, trusted, len(points) if trusted or (fits and not sized) else -len(points)


def _grown(mask: np.ndarray, pixels: float) -> np.ndarray:
    """Trimmed, for a negative number; but never by more than half its depth."""
    depth = ndimage.distance_transform_edt(mask) - ndimage.distance_transform_edt(~mask)
    return depth > min(-pixels, depth.max() / 2)


def _with_hidden(own: np.ndarray, seen: np.ndarray, points: np.ndarray) -> np.ndarray:
    """What the picture cannot show belongs to the object where it lies within the outline of the rest."""
    low, high = np.quantile(points[own], [0.01, 0.99], axis=0)
    chosen = ((points > low - 0.03) & (points < high + 0.03)).all(axis=1) & (points[:, 2] > low[2])
    outline = shapely.multipoints(points[own, :2]).convex_hull.buffer(0.03)
    chosen[chosen] = shapely.contains_xy(outline, *points[chosen, :2].T)
    chosen[seen], chosen[own] = False, True
    return chosen


@lru_cache(maxsize=1)
def _network(name: str) -> Any:
    try:
        from transformers import Sam2Config, Sam2Model
    except ImportError as error:
        raise InputError("masks from SAM need the sam extra: pip install '.[sam]' in Roomwright's folder") from error
    try:
        # The published configurations are the video model's, of which this one is a part.
        config = Sam2Config.from_dict(Sam2Config.get_config_dict(name)[0])
        network, loading = Sam2Model.from_pretrained(
            name, config=config, use_safetensors=True, output_loading_info=True
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot load the SAM model {name}: {str(error).splitlines()[0]}") from error
    if loading["missing_keys"]:
        raise InputError(f"{name} is not a SAM 2 model")
    return network.eval()


@torch.inference_mode()
def _segmented(network: Any, picture: np.ndarray, pixel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Three masks of the picture's size, and the model's score for each."""
    # The model's own processor would bring in torchvision for one resizing.
    square = np.asarray(Image.fromarray(picture).resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32)
    output = network(
        pixel_values=torch.from_numpy((square / 255 - MEAN) / DEVIATION).permute(2, 0, 1)[None],
        input_points=torch.tensor(pixel * SIDE / picture.shape[1::-1], dtype=torch.float32).view(1, 1, 1, 2),
        input_labels=torch.ones(1, 1, 1, dtype=torch.long),
    )
    logits = torch.nn.functional.interpolate(output.pred_masks[0], picture.shape[:2], mode="bilinear")[0]
    return logits.numpy() > 0, output.iou_scores[0, 0].numpy()
