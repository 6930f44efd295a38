"""Deleting entities together with whatever only they used."""

from collections.abc import Callable, Iterable

import ifcopenshell

from .authoring import MARK, Instance, is_our_history

Doomed = Callable[[Instance], None]

# These go when their last user does. Anything else stays unless it bears our mark: it may be the user's library.
_PARTS = (
    "IfcRepresentationItem",
    "IfcRepresentation",
    "IfcProductRepresentation",
    "IfcRepresentationMap",
    "IfcObjectPlacement",
    "IfcProfileDef",
    "IfcMaterialLayerSetUsage",
    "IfcMaterialLayer",
    "IfcPropertySetDefinition",
    "IfcProperty",
    "IfcPhysicalQuantity",
    "IfcPresentationStyleAssignment",
    "IfcSurfaceStyleShading",
    "IfcColourRgb",
    "IfcApplication",
    "IfcPersonAndOrganization",
)
_LINKS = ("IfcRelationship", "IfcStyledItem", "IfcPresentationLayerAssignment")
_MOST_LABELS = 4  # an entity with more referrers than this is in use, and they need not be listed


def delete(model: ifcopenshell.file, entities: Iterable[Instance], notify: Doomed | None = None) -> None:
    """Delete `entities`, the relationships left with nothing to relate, and the parts left unused."""
    # Ids throughout: touching the Python object of a deleted entity can crash the interpreter.
    doomed = {entity.id() for entity in entities}
    gone: set[int] = set()
    while doomed:
        referrers = {other.id() for i in doomed for other in model.get_inverse(model.by_id(i))} - doomed
        emptied = [i for i in sorted(referrers) if not _detach(model.by_id(i), doomed)]
        parts: set[int] = set()
        for i in [*emptied, *sorted(doomed)]:
            parts.update(part.id() for part in model.traverse(model.by_id(i), max_levels=1))
            if notify:
                notify(model.by_id(i))
            model.remove(model.by_id(i))
            gone.add(i)
        doomed = {i for i in parts - gone if i and _is_unused(model, model.by_id(i))}


def _detach(referrer: Instance, doomed: set[int]) -> bool:
    """Take the doomed out of an entity's lists, and say whether it still has a purpose."""

    def is_doomed(value: object) -> bool:
        return isinstance(value, ifcopenshell.entity_instance) and value.id() in doomed

    link = any(map(referrer.is_a, _LINKS))
    for index, value in enumerate(referrer):
        if link and is_doomed(value):
            return False
        if isinstance(value, tuple) and any(map(is_doomed, value)):
            rest = [member for member in value if not is_doomed(member)]
            if link and not rest:
                return False
            referrer[index] = rest or None
    return True


def _is_unused(model: ifcopenshell.file, entity: Instance) -> bool:
    users = model.get_total_inverses(entity)
    if users > _MOST_LABELS or not (any(map(entity.is_a, _PARTS)) or _is_marked(entity)):
        return False
    return not users or all(_only_labels(user, entity) for user in model.get_inverse(entity))


def _only_labels(user: Instance, entity: Instance) -> bool:
    """Whether `user` points at `entity` without needing it."""
    if user.is_a("IfcStyledItem"):
        return user.Item == entity
    if user.is_a("IfcProject"):
        return entity.is_a("IfcRepresentationContext")
    return user.is_a("IfcPresentationLayerAssignment")


def _is_marked(entity: Instance) -> bool:
    if entity.is_a("IfcOwnerHistory"):
        return is_our_history(entity)
    if entity.is_a("IfcRepresentationContext"):
        return MARK in (entity.ContextIdentifier, getattr(entity, "UserDefinedTargetView", None))
    if entity.is_a("IfcPerson"):
        return entity.FamilyName == MARK
    named = any(map(entity.is_a, ("IfcMaterial", "IfcSurfaceStyle", "IfcOrganization")))
    return named and (entity.Name or "").partition(" ")[0] == MARK
