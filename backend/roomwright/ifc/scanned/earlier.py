"""Taking out what an earlier Create BIM made of the same scan."""

import ifcopenshell
from ifcopenshell.util.element import get_aggregate, get_contained, get_material, get_pset, get_type

from ..authoring import SCAN_PSET, Instance, has_property_set
from ..editor import Editor
from ..removal import Doomed, delete


def made_from(model: ifcopenshell.file, source: str) -> list[Instance]:
    marked = (product for product in model.by_type("IfcProduct") if has_property_set(product, SCAN_PSET))
    return [product for product in marked if get_pset(product, SCAN_PSET, "Source") == source]


def remove_scanned(model: ifcopenshell.file, source: str, notify: Doomed | None = None) -> None:
    """With the pieces that Roomwright has put into its spaces. Other things in them go to the storey, which stays."""
    editor, products = Editor(model), made_from(model, source)
    spaces = [product for product in products if product.is_a("IfcSpace")]
    editor.remove([e.GlobalId for e in (*products, *(e for space in spaces for e in get_contained(space)))], notify)
    for space in spaces:
        for relation in space.ContainsElements:
            relation.RelatingStructure = get_aggregate(space) or space
    products = made_from(model, source)
    openings = [rel.RelatedOpeningElement for product in products for rel in getattr(product, "HasOpenings", ())]
    kinds = {get_type(product) for product in products} - {None}
    delete(model, [*products, *openings], notify)
    ours = [kind for kind in kinds if kind.GlobalId == next(editor.author.guids(kind.Name or ""))]
    unused = [kind for kind in ours if not editor.author.typing(kind)]
    layers = {get_material(kind) for kind in unused} - {None}
    delete(model, unused, notify)
    delete(model, [s for s in layers if s.is_a("IfcMaterialLayerSet") and not model.get_total_inverses(s)], notify)
