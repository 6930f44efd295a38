import importlib.util
import os
import shutil
import sys
import tempfile

import pytest

PROFILE = os.environ["BLENDER_USER_RESOURCES"] = tempfile.mkdtemp(prefix="roomwright-profile-")  # before bpy starts

import bpy  # noqa: F401
import studio


@pytest.fixture(scope="session", autouse=True)
def archive(tmp_path_factory):
    built = studio.build(tmp_path_factory.mktemp("dist"))
    studio.install(built)
    yield built
    studio.module("worker").stop()


@pytest.fixture(scope="session")
def host(request):
    """Which host the test runs under. Bonsai cannot be unloaded, so its tests come last."""
    if request.param == "bonsai":
        if not importlib.util.find_spec("bonsai"):
            pytest.skip("Bonsai is not on PYTHONPATH")
        studio.enable_bonsai()
    return request.param


@pytest.fixture
def house(host):
    with studio.remembering():
        studio.open_model()


@pytest.fixture
def bedroom(house):
    studio.choose("main bedroom")
    studio.press("furnish", scope="ROOM")


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    studio.backend(studio.ROOT / "tests/addon/make_models.py", folder)
    return folder


@pytest.fixture(scope="session")
def shared():
    if not studio.SHARED.is_dir():
        pytest.skip("the real buildings and outside checks in ../shared are absent")
    return studio.SHARED


def pytest_generate_tests(metafunc):
    if "host" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only_host")
        metafunc.parametrize("host", only.args if only else ("alone", "bonsai"), indirect=True, scope="session")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "[bonsai" in item.name)


def pytest_sessionfinish(session, exitstatus):
    session.config.exitstatus = exitstatus


def pytest_unconfigure(config):
    shutil.rmtree(PROFILE, ignore_errors=True)
    if "bonsai" in sys.modules:  # the bpy module hangs at exit with Bonsai loaded
        sys.stdout.flush()
        os._exit(config.exitstatus)
