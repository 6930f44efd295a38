import os
import shutil
from pathlib import Path

import pytest
from distributed import LocalCluster

from roomwright import api
from roomwright.batches import pool
from roomwright.batches.folders import files_in
from roomwright.batches.pool import Workers
from roomwright.files import ASSETS
from small_building import Building, box


def write_flat(path, width=4.0):
    building = Building()
    building.space("Bedroom", box(0, 0, width, 3.5))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(building.model.to_string())
    return path


def visible(folder):
    files = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in files if not name.startswith(".roomwright/"))


@pytest.fixture
def projects(tmp_path):
    folder = tmp_path / "Pröjekte 2027"
    write_flat(folder / "a.IFC")
    write_flat(folder / "Café" / "a.IFC", 4.5)
    (folder / "cut.ifc").write_text("ISO-10303-21;")
    (folder / "notes.txt").write_text("not a model")
    (folder / "._a.IFC").write_text("left by a Mac")
    return folder


def test_a_folder_is_furnished_past_a_bad_file_and_resumed(run, projects, tmp_path):
    out, reports = projects / "out", tmp_path / "reports"
    command = "furnish", projects, "-o", out, "--report", reports
    code, said, error = run(*command)
    assert (code, error.count("\n"), "cut.ifc is truncated" in error) == (3, 1, True)
    assert said.endswith(f"Wrote 2 files to {out}; 0 done before, 1 failed.\n")
    assert (visible(out), visible(reports)) == (["Café/a.IFC", "a.IFC"], ["Café/a.html", "a.html"])
    api.furnish(projects / "a.IFC", alone := tmp_path / "alone.ifc")
    assert (out / "a.IFC").read_bytes() == alone.read_bytes()

    (projects / "cut.ifc").unlink()
    assert run(*command) == (0, f"Wrote 0 files to {out}; 2 done before, 0 failed.\n", "")
    (out / "a.IFC").unlink()
    write_flat(projects / "new.ifc")
    assert run(*command)[1].endswith(f"Wrote 2 files to {out}; 1 done before, 0 failed.\n")


def test_new_options_make_files_anew_but_nobodys_work_is_overwritten(projects, tmp_path):
    (projects / "cut.ifc").unlink()
    api.furnish_folder(projects, out := tmp_path / "out", jobs=1)
    (edited := out / "a.IFC").write_text("the architect's changes")
    write_flat(projects / "b.ifc")
    (theirs := out / "b.ifc").write_text("the architect's own")
    batch = api.furnish_folder(projects, out, api.Wishes(seed=1), jobs=1)
    assert list(batch.done) == [projects / "Café" / "a.IFC"]
    assert "was changed after" in batch.failed[projects / "a.IFC"]
    assert "was not written by" in batch.failed[projects / "b.ifc"]
    assert (edited.read_text(), theirs.read_text()) == ("the architect's changes", "the architect's own")


def test_a_folder_of_scans_is_converted(run, tmp_path):
    (clouds := tmp_path / "clouds").mkdir()
    shutil.copy(ASSETS / "example-scan.laz", clouds / "flat.LAZ")
    (clouds / "flat.ply").write_text("ply")
    code, said, error = run("scan", clouds, "-o", out := tmp_path / "out", "--format", "txt")
    assert (code, visible(out), "flat.ply" in error) == (3, ["flat.LAZ.txt"], True)
    assert "=Wall(" in (out / "flat.LAZ.txt").read_text()
    assert "Wrote 1 file" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "."], "another folder"),
        (["-o", "../out.ifc"], "into a folder"),
        (["-o", "../out", "--report", "../r.html"], "into a folder"),
        (["-o", "../out", "--jobs", "0"], "1 or more"),
        (["-o", "../out", "--weights", "none.safetensors"], "do not exist"),
        (["-o", "../out", "--with", "spaceship"], "no piece"),
    ],
)
def test_a_bad_option_starts_no_batch(run, projects, monkeypatch, options, cause):
    monkeypatch.chdir(projects)
    code, _, error = run("furnish", ".", *options)
    assert (code, cause in error, list(projects.parent.iterdir())) == (1, True, [projects])


def test_a_batch_in_which_every_file_fails_ends_with_1(run, tmp_path):
    (tmp_path / "cut.ifc").write_text("")
    assert run("furnish", tmp_path, "-o", tmp_path / "out")[0] == 1


def test_a_folder_that_is_one_thing_is_not_entered(tmp_path):
    for name in ("a/frames/pose/1.txt", "a/b.txt", ".git/c.txt"):
        write_flat(tmp_path / name)
    found = files_in([tmp_path, tmp_path / "a" / "b.txt"], [".txt"], is_one=lambda folder: folder.name == "frames")
    assert found == [tmp_path / "a" / "b.txt", tmp_path / "a" / "frames"]


def test_a_folder_that_may_not_be_read_is_reported(projects, tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):  # root may read anything
        if Path(path).name == "Café":
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert projects / "Café" in api.index([projects], tmp_path / "firm.sqlite").failed


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None, silence_logs=50) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize("on_dask", [False, True])
def test_a_process_that_dies_stops_no_other_file(request, on_dask):
    workers = Workers(1, request.getfixturevalue("scheduler") if on_dask else None)
    work = {Path("a"): str, Path("dies"): lambda path: os._exit(9), Path("odd"): lambda path: 1 / 0, Path("b"): str}
    with workers.attempts(work) as attempts:
        found = {path.name: result or failure for path, result, failure in attempts}
    assert (found["a"], found["b"], "ZeroDivisionError" in found["odd"]) == ("a", "b", True)
    assert "the process that read it died" in found["dies"]


def test_a_file_that_hangs_its_reader_stops_no_other(monkeypatch):
    monkeypatch.setattr(pool, "SECONDS_A_FILE", 0.5)
    with Workers(1).attempts({Path("hangs"): lambda path: sum(range(10**15)), Path("a"): str}) as attempts:
        assert [(a.result, "hung" in a.failure) for a in attempts] == [("a", False), (None, True)]


def test_a_dask_cluster_gives_the_same_files(run, projects, scheduler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("furnish", projects.name, "-o", "out", "--scheduler", scheduler, "--standards", "us")[0] == 3
    api.furnish(projects / "a.IFC", "alone.ifc", api.Wishes(standards=["us"]))
    assert Path("out/a.IFC").read_bytes() == Path("alone.ifc").read_bytes()
    assert "2 done before" in run("furnish", projects.name, "-o", "out", "--standards", "us")[1]
    said = run("index", projects.name, "-o", "firm.sqlite", "--scheduler", scheduler)[1]
    assert said == "Indexed 2 rooms from 2 files; 0 unchanged, 1 failed.\n"
