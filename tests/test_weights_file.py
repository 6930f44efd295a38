import hashlib
import json
import os

import pytest
import safetensors.torch
import torch

from roomwright.errors import InputError
from roomwright.networks import LAYOUT_WEIGHTS, SCAN_WEIGHTS, networks, scan_model
from roomwright.sbm import weights
from roomwright.scan import network
from roomwright.weights_file import LAYOUT, SCAN, reading

BOTH = pytest.mark.parametrize(("load", "shipped"), [(networks, LAYOUT_WEIGHTS), (scan_model, SCAN_WEIGHTS)])
KINDS = {LAYOUT_WEIGHTS: LAYOUT, SCAN_WEIGHTS: SCAN}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "Gewichte für uns.safetensors"


def altered(shipped, path, change):
    with reading(shipped, KINDS[shipped]) as (tensors, about):
        change(tensors, about)
    safetensors.torch.save_file(tensors, path, {KINDS[shipped].key: json.dumps(about)})
    return path


def test_saving_what_was_read_gives_the_same_file(path):
    layout = weights.read_weights(LAYOUT_WEIGHTS)
    weights.save_weights(layout.model, path)
    assert path.read_bytes() == LAYOUT_WEIGHTS.read_bytes()
    assert layout.identity == hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    network.save_weights(scan_model(), path)
    assert path.read_bytes() == SCAN_WEIGHTS.read_bytes()


@BOTH
def test_a_file_is_read_once_until_it_changes(load, shipped, path):
    path.write_bytes(shipped.read_bytes())
    assert (first := load(path)) is load(path)
    os.utime(path, (1, 1))
    assert load(path) is not first


@BOTH
@pytest.mark.parametrize("kept", [0, 5, 1000, -1])
def test_a_file_that_was_cut_short_is_refused(load, shipped, kept, path):
    path.write_bytes(shipped.read_bytes()[:kept])
    with pytest.raises(InputError, match="cut short"):
        load(path)


@pytest.mark.parametrize("load", [networks, scan_model])
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: torch.save({"x": torch.zeros(1)}, path), "not a Roomwright weights file"),
        (lambda path: safetensors.torch.save_file({"x": torch.zeros(1)}, path), "some other model"),
        (lambda path: (path.touch(), os.truncate(path, 2**30)), "1,024 MB, but .* 500 MB at most"),
    ],
)
def test_other_files_are_refused(load, make, message, path):
    make(path)
    with pytest.raises(InputError, match=message):
        load(path)


def test_one_models_weights_are_not_taken_for_the_others():
    with pytest.raises(InputError, match="for scans, not for furnishing"):
        networks(SCAN_WEIGHTS)
    with pytest.raises(InputError, match="for furnishing, not for scans"):
        scan_model(LAYOUT_WEIGHTS)


@BOTH
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors, about: about.update(format_version=99), "newer Roomwright"),
        (lambda tensors, about: about.pop("config"), "damaged"),
        (lambda tensors, about: tensors.popitem(), "do not match its vocabulary"),
        (lambda tensors, about: max(tensors.values(), key=torch.numel).fill_(torch.nan), "not finite"),
    ],
)
def test_damaged_weights_are_refused_with_the_cause(load, shipped, change, message, path):
    with pytest.raises(InputError, match=message):
        load(altered(shipped, path, change))


def test_a_description_of_a_vast_network_is_refused_before_it_is_built(path, monkeypatch):
    monkeypatch.setattr(weights, "SBM", lambda *_: pytest.fail("it was built"))
    with pytest.raises(InputError, match="damaged"):
        networks(altered(LAYOUT_WEIGHTS, path, lambda _, about: about["config"].update(layers=10**6)))


def test_weights_for_other_furniture_are_refused(path):
    with pytest.raises(InputError, match="another catalogue: this one has no throne"):
        networks(altered(LAYOUT_WEIGHTS, path, lambda _, about: about["vocabulary"]["categories"].append("throne")))
    with pytest.raises(InputError, match="other kinds of furniture"):
        scan_model(altered(SCAN_WEIGHTS, path, lambda _, about: about["vocabulary"].append("throne")))
