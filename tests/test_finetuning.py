import math
import re
from dataclasses import replace

import numpy as np
import pytest

from plans import box_room, faults, named
from roomwright import api
from roomwright.errors import OutputError
from roomwright.ifc.files import save_model
from roomwright.networks import VARIABLE, networks
from roomwright.rooms.catalogue import item_of
from roomwright.rooms.jsonl import room_record, write_records
from roomwright.rooms.room import Entity
from roomwright.rooms.standards import following
from roomwright.standards import read_standards
from roomwright_training.cli import main
from roomwright_training.finetuning import finetune, rehearsal, syllabus
from roomwright_training.finetuning.agreement import habits_table, matches
from roomwright_training.finetuning.lessons import ASKEW, UNKNOWN, UNWANTED, lesson_of
from roomwright_training.sbm.examples import SIZE, example
from small_building import Building, box
from test_faults import disk_full_at, names_in

DESK = (1.6, 0.8, 0.74)


def study(width, depth=3.6, storey="Ground"):
    """This firm's odd habit: the desk stands in the dark, against the door's wall."""
    desk = Entity("desk", (width - 0.8, 0.4), DESK, math.pi / 2, ours=True)
    return replace(
        box_room("study", width, depth, entities=(desk,)), id=f"{storey} {width}", name="Study", storey=storey
    )


@pytest.fixture(scope="module")
def briefly():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finetune, "STEPS", (20, 20))
        patch.setattr(finetune, "RATE", 0.002)
        patch.setattr(finetune, "BATCH", 8)
        patch.setattr(rehearsal, "ROOMS", 4)
        yield


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, briefly):
    folder = tmp_path_factory.mktemp("projects")
    building = Building("IFC4", "millimetre")
    for n, width in enumerate((3.2, 3.6, 4.0, 4.4, 3.0)):
        building.space("Study", box(5 * n, 0, 5 * n + width, 3.6), Name=str(n))
        walls = [(0, -0.2, width, 0), (0, 3.6, width, 3.8), (-0.2, 0, 0, 3.6), (width, 0, width + 0.2, 3.6)]
        south, north, *_ = [building.wall(5 * n + x0, y0, 5 * n + x1, y1) for x0, y0, x1, y1 in walls]
        building.filler("IfcDoor", south, (5 * n + 0.1, -0.2, 0))
        building.filler("IfcWindow", north, (5 * n + width / 2 - 0.5, 3.6, 0.9))
        if n < 4:
            top = building.prism(box(0, 0, *DESK[:2]), 0, DESK[2])
            building.add("IfcFurniture", top, at=(5 * n + width - 1.6, 0, 0), Name="Schreibtisch")
    save_model(building.model, folder / "Büro.IFC")
    (folder / "broken.jsonl").write_text("not JSON")
    weights = folder / "firm.safetensors"
    return weights, "\n".join(finetune.finetune([folder], weights, finetune.Tuning()))


def test_it_says_what_it_used_and_what_it_skipped(tuned):
    for said in ("Büro.IFC: 5 rooms", "Used 4 rooms as study: desk (4)", "broken.jsonl", "rooms with no furniture"):
        assert said in tuned[1]


def test_a_habit_carries_over_to_another_room(tuned):
    theirs = study(3.8, 3.9)
    before, after = (api.furnish_room(theirs.bare, weights=weights).room for weights in (None, tuned[0]))
    assert (matches(theirs.entities, before.entities), matches(theirs.entities, after.entities)) == (0, 1)
    assert named(after, "bookcase")
    assert faults(after) == []


def test_other_rooms_and_libraries_are_untouched(tuned):
    bedroom = box_room("bedroom", 4, 3.5)
    assert api.furnish_room(bedroom, weights=tuned[0]) == api.furnish_room(bedroom)
    assert np.array_equal(api.embed([study(4)], weights=tuned[0]), api.embed([study(4)]))
    assert networks(tuned[0]).embedder.identity == networks().embedder.identity


def test_the_environment_may_name_the_weights(tuned, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tuned[0]))
    assert networks() is networks(tuned[0])


@pytest.mark.parametrize(("output", "message"), [("w.safetensors", "nothing to learn"), ("p.jsonl", ".safetensors")])
def test_a_run_that_cannot_succeed_writes_nothing(output, message, tmp_path, capsys):
    write_records(map(room_record, [study(3), study(4)]), project := tmp_path / "p.jsonl")
    assert main(["finetune", str(project), "-o", str(tmp_path / output)]) == 1
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [project]


def test_a_firms_programmes_decide_what_is_learned(tmp_path, capsys):
    write_records(map(room_record, map(study, (3, 3.5, 4))), project := tmp_path / "p.jsonl")
    (firm := tmp_path / "firm.toml").write_text('[programmes.study]\nwants = [{ any = ["bookcase"] }]')
    assert main(["finetune", str(project), "-o", str(tmp_path / "w.safetensors"), "--standards", str(firm)]) == 1
    assert UNWANTED in capsys.readouterr().out


def test_a_full_disk_leaves_the_earlier_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(finetune, "STEPS", (1, 1))
    monkeypatch.setattr(rehearsal, "ROOMS", 0)
    (weights := tmp_path / "firm.safetensors").write_text("the earlier weights")
    with disk_full_at(100_000), pytest.raises(OutputError, match=r"firm\.safetensors: File too large"):
        list(finetune.learn([study(3), study(3.5), study(4)], (tuning := finetune.Tuning()).base(), weights, tuning))
    assert (names_in(tmp_path), weights.read_text()) == ([weights.name], "the earlier weights")


def test_the_benchmark_compares_held_out_storeys_before_and_after(briefly, tmp_path):
    write_records(
        map(room_record, [study(3.2), study(3.6), study(4.2), study(3.8, storey="Top")]), tmp_path / "p.jsonl"
    )
    table = habits_table(tmp_path / "p.jsonl", ["Top"], 1, finetune.Tuning())
    before, after = (float(row.split("|")[3]) for row in table.splitlines() if "Held-out storeys (1)" in row)
    assert "Used 3 rooms" in table
    assert before < after


def test_desks_back_to_back_are_a_group_and_their_chairs_follow():
    desks = [Entity("desk", (x, 4.2), DESK, 0) for x in (2.1, 2.9)]
    lesson = lesson_of(box_room("office", 5, 5, entities=(*desks, Entity("chair", (1.5, 4.2), (0.4, 0.4, 0.8), 0))))
    assert [(e.category, e.center) for e in lesson.anchors] == [("desk group", pytest.approx((2.5, 4.2)))]
    assert [part.room.entities for part in lesson.parts] == [()]


def test_an_open_office_is_learned_zone_by_zone_as_it_is_furnished():
    spots = [(x, y) for x in range(3, 60, 6) for y in range(3, 30, 6)]
    desks = tuple(Entity("desk", (x + side, y), DESK, 0) for x, y in spots for side in (-0.4, 0.4))
    lesson = lesson_of(box_room("office", 60, 30, entities=desks))
    assert max(part.room.area for part in lesson.parts) <= lesson.programme.zone_area
    assert len(lesson.anchors) + len(lesson.skipped) == len(spots)
    assert [e.category for e in lesson.anchors].count("desk group") > len(spots) / 2  # others straddle a cut


def test_of_very_many_rooms_some_are_drawn_from_first_to_last(monkeypatch):
    monkeypatch.setattr(syllabus, "MOST", 10)
    chosen = syllabus.Syllabus([study(3 + n / 100) for n in range(100)])
    areas = [lesson.room.area for lesson in chosen.lessons["study"]]
    assert len(areas) == 10 and np.ptp(areas) > 1.8
    assert "10 of their kind chosen already: Study (90)" in list(chosen.account())[-1]


def test_files_that_there_is_no_time_for_are_named(tmp_path, capsys):
    for name in "abc":
        write_records([room_record(study(3))], tmp_path / f"{name}.jsonl")
    main(["finetune", str(tmp_path), "-o", str(tmp_path / "w.safetensors"), "--minutes", "1e-6"])
    assert re.findall(r"no time for .*(.)\.jsonl", capsys.readouterr().out) == ["b", "c"]


def test_a_firms_own_size_is_learned_under_the_number_that_furnishing_asks_for(tmp_path):
    (firm := tmp_path / "firm.toml").write_text("[pieces.desk]\nsizes = [[1.2, 0.6, 0.74]]")
    desk, vocabulary = Entity("desk", (2, 0.3), (1.2, 0.6, 0.74), math.pi / 2), networks().furnisher.model.vocabulary
    with following(read_standards([firm])):
        learned = example(box_room("study", 3, 3), [desk], "study", vocabulary).targets[-2, SIZE]
    assert learned == item_of("desk").nearest_size(desk.size) > 0


def test_a_row_of_units_is_a_kitchen_run():
    names = ("base cabinet", "cooker", "base cabinet", "base cabinet")
    row = tuple(Entity(name, (3.7, 0.3 + 0.6 * i), (0.6, 0.6, 0.9), math.pi) for i, name in enumerate(names))
    run, cooker = lesson_of(box_room("kitchen", 4, 3, entities=row)).anchors
    assert (run.category, cooker.category) == ("kitchen run", "cooker")
    assert (*run.center, *run.size[:2]) == pytest.approx((3.7, 1.2, 2.4, 0.6))


def test_each_skipped_piece_has_its_reason():
    pieces = [Entity(name, (2, 2), (0.8, 0.5, 1), 0.6) for name in ("other", "toilet", "wardrobe")]
    lesson = lesson_of(box_room("bedroom", 4, 4, entities=(*pieces, Entity("desk", (3, 0.4), DESK, math.pi / 2))))
    assert [e.category for e in lesson.anchors] == ["writing desk"]
    assert [reason for reason, _ in lesson.skipped] == [UNKNOWN, UNWANTED, ASKEW]
