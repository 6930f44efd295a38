"""The zip, the installer and the headless command."""

import os
import re
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import addon_utils
import bpy
import pytest
from studio import HOUSE, PACKAGE, PYTHON, ROOT, in_fresh_blender, layout, module, open_model, press, saved_layout

pytestmark = pytest.mark.only_host("alone")


@pytest.fixture
def preferences(monkeypatch):
    """With no backend named, and no index but pip's own."""
    monkeypatch.delenv("ROOMWRIGHT_PYTHON")
    module("worker").stop()
    found = module("environment").preferences()
    found.torch_index = ""
    yield found
    found.python = found.wheels = ""
    module("worker").stop()
    shutil.rmtree(module("environment").own_folder(), ignore_errors=True)


def test_sam_is_only_added_to_a_backend_of_our_own():
    with pytest.raises(RuntimeError, match="use the sam extra"):
        press("install", sam=True)


def test_the_zip_is_valid_and_holds_the_weights_and_no_wheel(archive):
    validator = Path(sys.modules["bl_pkg"].__file__).parent / "cli/blender_ext.py"
    done = subprocess.run([sys.executable, validator, "validate", archive], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    names = zipfile.ZipFile(archive).namelist()
    assert "backend/roomwright/assets/sbm.safetensors" in names
    assert not [name for name in names if name.endswith((".whl", ".pyc"))]


def test_registering_starts_nothing_and_imports_nothing_heavy():
    done = in_fresh_blender(
        f"heavy = {{'numpy', 'torch', 'shapely', 'ifcopenshell'}} & (set(sys.modules) - before)\n"
        f"print('found', sys.modules['{PACKAGE}.worker']._worker, sorted(heavy), bpy.context.scene.roomwright.format)"
    )
    assert "found None [] 0" in done.stdout
    assert "Error" not in done.stderr


def test_disabling_ends_the_worker_and_enabling_works_again(bedroom):
    process = module("worker")._worker.process
    addon_utils.disable(PACKAGE)
    assert process.poll() is not None
    addon_utils.enable(PACKAGE, default_set=True)
    press("clear", scope="ALL")
    assert layout() == []


def test_an_interpreter_without_the_packages_is_named(host, preferences):
    preferences.python = "/absent/python"
    with pytest.raises(RuntimeError, match="Cannot run /absent/python"):
        open_model()
    preferences.python = sys.executable
    with pytest.raises(RuntimeError, match="No module named"):
        open_model()


def test_without_a_backend_the_operators_say_what_to_do(host, preferences):
    with pytest.raises(RuntimeError, match="press Install Backend"):
        open_model()


def test_the_installer_respects_offline_mode(preferences):
    assert not bpy.app.online_access
    with pytest.raises(RuntimeError, match="allow Online Access"):
        bpy.ops.roomwright.install()
    assert not module("environment").own_folder().exists()


def pretend_installed(recipe):
    """An environment that was built from `recipe`. Returns a file that stands for its packages."""
    environment = module("environment")
    environment.own_folder().mkdir(parents=True)
    environment.receipt().write_text(recipe, "utf-8")
    (packages := environment.own_folder() / "packages").touch()
    return packages


@pytest.fixture
def no_torch(preferences, tmp_path):
    (tmp_path / "other-1.0-py3-none-any.whl").touch()
    preferences.wheels = str(tmp_path)


def test_a_failed_reinstall_says_why_and_keeps_the_backend_that_worked(no_torch, capsys):
    environment = module("environment")
    packages = pretend_installed(environment.recipe())
    assert module("command").run(["install"]) == 1
    printed = capsys.readouterr()
    assert printed.out == "Creating the environment\nInstalling PyTorch\n"
    assert re.match("roomwright: Installing PyTorch failed. ERROR: .*torch", printed.err)
    assert environment.is_ready()
    assert sorted(environment.own_folder().iterdir()) == [environment.receipt(), packages]


@pytest.mark.parametrize(("line", "kept"), [(0, True), (1, False), (3, True)], ids=["blender", "python", "add-on"])
def test_an_older_backend_keeps_the_packages_that_suit_and_a_cancelled_install_leaves_none(no_torch, line, kept):
    environment = module("environment")
    recipe = environment.recipe().splitlines(keepends=True)
    recipe[line] = "older\n"
    packages = pretend_installed("".join(recipe))
    with pytest.raises(module("bundled").RoomwrightError, match="out of date: press Install Backend"):
        environment.start_backend([])
    next(job := module("installer").install())
    assert (packages.exists(), environment.is_ready()) == (kept, False)
    job.close()
    assert not environment.is_ready()
    assert not packages.exists()


def test_an_index_that_cannot_be_reached_is_named_as_the_cause(preferences, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        preferences.torch_index = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_RETRIES", "1")
        bpy.context.preferences.system.use_online_access = True
        try:
            with pytest.raises(RuntimeError, match="package index cannot be reached"):
                bpy.ops.roomwright.install()
        finally:
            bpy.context.preferences.system.use_online_access = False
    assert not module("environment").own_folder().exists()


@pytest.mark.skipif(not os.environ.get("ROOMWRIGHT_TEST_INSTALL"), reason="slow; set ROOMWRIGHT_TEST_INSTALL=1")
def test_an_offline_install_succeeds_after_an_interrupted_one(host, preferences, tmp_path):
    build = [sys.executable, ROOT / "build_addon.py", "-o", tmp_path, "--offline", "--torch-index", ""]
    subprocess.run(build, check=True)
    preferences.wheels = str(next(tmp_path.glob("*-packages-*")))
    job, status = module("installer").install(), module("progress").status
    while next(job) or status.doing != "Installing PyTorch":
        pass
    job.close()
    assert not module("environment").is_ready()
    bpy.ops.roomwright.install()
    open_model()
    press("furnish", scope="ROOM")
    assert layout()
    assert module("worker")._worker.process.args[0] != PYTHON


def test_the_headless_command_has_the_command_lines_options_and_exit_codes(tmp_path, capfd):
    run, out = module("command").run, tmp_path / "out.ifc"
    assert run(["furnish", str(HOUSE), "-o", str(out), "--room", "WC", "--without", "mirror"]) == 0
    assert {category for category, *_ in saved_layout(out)} & {"toilet", "mirror"} == {"toilet"}
    assert run(["furnish", str(tmp_path / "absent.ifc"), "-o", str(out)]) == 1
    assert "roomwright: cannot read" in capfd.readouterr().err
    assert run(["furnish"]) == 2
