"""The Weights preference."""

import pytest
from studio import ROOT, choose, layout, module, press

pytestmark = pytest.mark.only_host("alone")


def test_the_worker_takes_the_weights_that_the_preference_names(house, tmp_path):
    preferences, path = module("environment").preferences(), tmp_path / "firm.safetensors"
    choose("main bedroom")
    try:
        preferences.weights = str(path)
        with pytest.raises(RuntimeError, match=r"firm\.safetensors does not exist"):
            press("furnish", scope="ROOM")
        path.write_bytes((ROOT / "assets/sbm.safetensors").read_bytes())
        press("furnish", scope="ROOM")
        assert layout()
    finally:
        preferences.weights = ""
