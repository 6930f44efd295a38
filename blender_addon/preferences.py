"""Where the backend comes from."""

import bpy
from bpy.props import StringProperty

from . import environment, worker
from .packages import TORCH_INDEX
from .widgets import draw_backend


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    python: StringProperty(
        name="Python",
        description=f"An interpreter that has the backend's packages, so that none are installed. "
        f"{environment.VARIABLE} overrides it",
        subtype="FILE_PATH",
    )
    torch_index: StringProperty(
        name="PyTorch Index",
        description="The package index to take torch from. If empty, pip's own is used",
        default=TORCH_INDEX,
    )
    wheels: StringProperty(
        name="Offline Packages",
        description="A folder written by build_addon.py --offline, to install from without a network",
        subtype="DIR_PATH",
    )
    room_library: StringProperty(
        name="Room Library",
        description="The file of past projects' rooms to search. If empty, the starter library of generated rooms",
        subtype="FILE_PATH",
    )
    weights: StringProperty(
        name="Weights",
        description="A file written by roomwright-train finetune. If empty, the shipped weights",
        subtype="FILE_PATH",
        update=lambda self, context: worker.stop(),
    )
    standards: StringProperty(
        name="Standards",
        description="Your firm's sizes, clearances and programmes, as written by roomwright standards",
        subtype="FILE_PATH",
    )
    sam_model: StringProperty(
        name="SAM Model",
        description="The Hugging Face name or the folder of the model that gives masks when the Scan panel's SAM is on",
        default="facebook/sam2.1-hiera-tiny",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        for name in ("python", "torch_index", "wheels", "room_library", "weights", "standards", "sam_model"):
            self.layout.prop(self, name)
        draw_backend(self.layout, context)


CLASSES = (Preferences,)
