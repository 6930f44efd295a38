"""What the add-on may ask for, by name."""

from collections.abc import Callable
from typing import Any

from . import layouts, models, own_types, review, scans, similar

CALLS: dict[str, Callable[..., Any]] = {
    call.__name__: call
    for call in (
        models.read_snapshot,
        models.open_file,
        models.save_file,
        own_types.list_types,
        own_types.measure_type,
        own_types.piece_meshes,
        layouts.warm_up,
        layouts.lay_out,
        layouts.known_piece,
        layouts.swap,
        review.review,
        scans.load_scan,
        scans.colour_code,
        scans.predict_scan,
        scans.click_scan,
        scans.write_scan,
        similar.find_similar,
        similar.reuse_layout,
        similar.add_to_library,
    )
}
