"""The "Scan" panel."""

from . import clicking, operators, overlay, panel, state

CLASSES = (*state.CLASSES, *operators.CLASSES, *clicking.CLASSES, *panel.CLASSES)
SERVICES = (state, overlay)
