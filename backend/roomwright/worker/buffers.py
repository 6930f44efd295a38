"""Arrays and pictures cross the pipe as their bytes, in base 64."""

from base64 import b64encode

import numpy as np
from PIL.Image import Image


def encoded(values: np.ndarray | Image) -> str:
    return b64encode(values.tobytes()).decode()
