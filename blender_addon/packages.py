"""What pip is asked for, by the installer and by `build_addon.py --offline`."""

import sys

TORCH = "torch==2.13.0"
# PyPI's torch is a CPU build on Windows and macOS, but brings gigabytes of CUDA on Linux.
TORCH_INDEX = "https://download.pytorch.org/whl/cpu" if sys.platform == "linux" else ""
PIP = ("-m", "pip", "--disable-pip-version-check", "--no-input")


def torch_arguments(index: str) -> list[str]:
    return [TORCH, *(["--index-url", index] if index else [])]
