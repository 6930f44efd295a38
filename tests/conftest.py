from pathlib import Path

import pytest
from hypothesis import settings

from roomwright.cli import main
from roomwright_training.rooms.generate import generate

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real buildings, rooms and outside checks that may lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the real buildings and rooms in ../shared are absent")
    return folder


@pytest.fixture(scope="session")
def shards(tmp_path_factory):
    """A folder of generated rooms."""
    generate(folder := tmp_path_factory.mktemp("rooms"), range(3), 12, None, jobs=1)
    return folder


@pytest.fixture
def run(capsys):
    """The command line: its exit status, its output and its errors."""

    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, *capsys.readouterr()

    return run
