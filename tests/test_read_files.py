import codecs
import zipfile

import pytest

from roomwright.errors import InputError
from roomwright.ifc import files
from roomwright.ifc.files import open_model, save_model
from small_building import Building, box


@pytest.fixture
def text():
    building = Building()
    building.space("Kitchen", box(0, 0, 4, 3))
    return building.model.to_string().encode()


def written(folder, data, name="model.ifc"):
    (folder / name).write_bytes(data)
    return folder / name


def zipped(folder, members):
    with zipfile.ZipFile(folder / "model.ifczip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return folder / "model.ifczip"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: b"", "is empty"),
        (lambda text: text[: len(text) // 2], "is truncated"),
        (lambda text: b"%PDF-1.7\n\xff\x00", "not an IFC file"),
        (lambda text: b"<?xml version='1.0'?><ifcXML/>", "ifcXML"),
        (lambda text: b"PK\x03\x04" + text, "damaged or truncated zip"),
        (lambda text: text.replace(b"'IFC4'", b"'IFC2X_FINAL'"), "unsupported schema IFC2X_FINAL"),
        (lambda text: text.replace(b"'IFC4'", b"'AUTOMOTIVE_DESIGN'"), "unsupported schema"),
        (lambda text: text[: text.index(b"#1=")] + b"ENDSEC;END-ISO-10303-21;", "no IfcProject"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_cause(tmp_path, text, spoil, cause):
    with pytest.raises(InputError, match=cause) as caught:
        open_model(written(tmp_path, spoil(text)))
    assert "model.ifc" in str(caught.value) and "\n" not in str(caught.value)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        open_model(tmp_path / "absent.ifc")
    with pytest.raises(InputError, match="directory"):
        open_model(tmp_path)


def test_an_archive_must_hold_one_model(tmp_path, text):
    with pytest.raises(InputError, match=r"no \.ifc files"):
        open_model(zipped(tmp_path, {"notes.txt": b"x"}))
    with pytest.raises(InputError, match=r"2 \.ifc files"):
        open_model(zipped(tmp_path, {"a.ifc": text, "b.ifc": text}))
    assert open_model(zipped(tmp_path, {"A.IFC": text, "__MACOSX/._A.IFC": b"x"})).by_type("IfcSpace")


def test_the_size_limit_holds_for_the_unpacked_text(tmp_path, text, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    padded = text + b" " * 2**20
    with pytest.raises(InputError, match="is more than the limit of 1 MB"):
        open_model(written(tmp_path, padded))
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        open_model(zipped(tmp_path, {"a.ifc": padded}))


def test_a_bom_crlf_and_capitals_change_nothing(tmp_path, text):
    windows = written(tmp_path, codecs.BOM_UTF8 + text.replace(b"\n", b"\r\n"), "MODEL.IFC")
    assert open_model(windows).to_string() == open_model(written(tmp_path, text)).to_string()


@pytest.mark.parametrize("name", ["out.ifc", "out.IFCZIP"])
def test_a_saved_model_opens_as_it_was(tmp_path, text, name):
    model = open_model(written(tmp_path, text))
    save_model(model, tmp_path / name)
    assert zipfile.is_zipfile(tmp_path / name) == (name != "out.ifc")
    assert open_model(tmp_path / name).to_string() == model.to_string()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_unescaped_letters_are_read_and_kept(tmp_path, text, encoding):
    model = open_model(written(tmp_path, text.replace(b"Kitchen", "Küche".encode(encoding))))
    assert model.by_type("IfcSpace")[0].LongName == "Küche"
    save_model(model, tmp_path / "out.ifc")
    assert "Küche".encode(encoding) in (tmp_path / "out.ifc").read_bytes()


def test_a_record_that_the_schema_lacks_survives_an_edit(tmp_path, text):
    foreign = b"#900=IFCVENDORTHING('kept; really');"
    model = open_model(written(tmp_path, text.replace(b"ENDSEC;\nEND", foreign + b"\nENDSEC;\nEND")))
    model.by_type("IfcSpace")[0].LongName = "Study"
    assert model.create_entity("IfcCartesianPoint", (0.0, 0.0)).id() > 900
    save_model(model, tmp_path / "out.ifc")
    saved = (tmp_path / "out.ifc").read_bytes()
    assert foreign in saved and b"'Study'" in saved
