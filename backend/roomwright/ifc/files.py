"""Open and save IFC files, refusing broken ones and keeping what IfcOpenShell would drop."""

import codecs
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO
from weakref import WeakKeyDictionary

import ifcopenshell

from ..errors import InputError
from ..files import MAX_BYTES, replacing

SCHEMAS = ("IFC2X3", "IFC4", "IFC4X3")

_COMMENT = rb"/\*.*?\*/"
_START = re.compile(rb"(?:\s|" + _COMMENT + rb")*+ISO-10303-21\s*;", re.S)
_END = re.compile(rb"END-ISO-10303-21\s*;(?:[\s\0\x1a]|" + _COMMENT + rb")*+\Z", re.S)
_SCHEMA = re.compile(rb"FILE_SCHEMA\s*\(\s*\(\s*'([ -&(-~]{0,40})'", re.I)
_RECORD = re.compile(_COMMENT + rb"|'[^']*+'|#(\d+)\s*=(?:[^';/]++|'[^']*+'|" + _COMMENT + rb"|/)*+;", re.S)
_SURROGATES = re.compile(rb"\\X2\\(?:[0-9A-F]{4})*?D[89AB]")

# The text of models that IfcOpenShell read with losses, so that saving can put those records back.
_sources: WeakKeyDictionary[ifcopenshell.file, bytes] = WeakKeyDictionary()


def open_model(path: Path) -> ifcopenshell.file:
    """Read an .ifc or .ifczip file, or raise an InputError that names what is wrong with it."""
    try:
        data = _read(path)
        _check(data)
        model, complaints = _parse(data)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{path} {error}") from error
    if complaints or not data.isascii() or _SURROGATES.search(data):
        _sources[model] = data
        _reserve_ids(model, max(_records(data), default=0))
    return model


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".ifc", ".ifczip"):
        raise InputError(f"cannot tell what to write to {path}: its name must end in .ifc or .ifczip")


def save_model(model: ifcopenshell.file, path: Path) -> None:
    """Write an .ifc or .ifczip file, whole or not at all."""
    # Python does the writing, because IfcOpenShell's own writer says nothing when the disk is full.
    data = model.to_string().encode()
    if model in _sources:
        data = _restore(data, _sources[model])
    with replacing(path) as scratch:
        if path.suffix.lower() == ".ifczip":
            with zipfile.ZipFile(scratch, "w") as archive:
                member = zipfile.ZipInfo(f"{path.stem}.ifc")  # undated, so equal models give equal files
                member.external_attr = 0o644 << 16
                archive.writestr(member, data, zipfile.ZIP_DEFLATED)
        else:
            scratch.write_bytes(data)


def _read(path: Path) -> bytes:
    with path.open("rb") as stream:
        start = stream.peek(2)[:2]
        if start == b"PK":
            return _unzip(stream)
        return _text_of(stream, path.stat().st_size, "is")


def _unzip(stream: IO[bytes]) -> bytes:
    try:
        with zipfile.ZipFile(stream) as archive:
            members = [
                m
                for m in archive.infolist()
                if m.filename.lower().endswith(".ifc") and not Path(m.filename).name.startswith("._")
            ]
            if len(members) != 1:
                raise InputError(f"is a zip archive with {len(members) or 'no'} .ifc files in it; it must hold one")
            with archive.open(members[0]) as member:
                return _text_of(member, members[0].file_size, "unpacks to")
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
        raise InputError("is a damaged or truncated zip archive") from error
    except RuntimeError as error:
        raise InputError("is a zip archive that is encrypted or packed by an unknown method") from error


def _text_of(stream: IO[bytes], size: int, verb: str) -> bytes:
    if size > MAX_BYTES or len(data := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"{verb} more than the limit of {MAX_BYTES // 2**20:,} MB")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def _check(data: bytes) -> None:
    if not data or data.isspace():
        raise InputError("is empty")
    if not _START.match(data):
        if data.lstrip().startswith(b"<") and b"ifc" in data[:2000].lower():
            raise InputError("is ifcXML, which is not supported: export it as .ifc")
        raise InputError("is not an IFC file: it does not begin with ISO-10303-21")
    if not _END.match(data, max(data.rfind(b"END-ISO-10303-21"), 0)):
        raise InputError("is truncated: it does not end with END-ISO-10303-21")


def _parse(data: bytes) -> tuple[ifcopenshell.file, str]:
    """The model, and what the parser complained of."""
    if not (found := _SCHEMA.search(data)):
        raise InputError("is not an IFC file: its header names no schema")
    schema = found[1].decode()
    unsupported = InputError(f"has the unsupported schema {schema}; export it as {', '.join(SCHEMAS[:-1])} or IFC4X3")
    if schema.upper().partition("_")[0] not in SCHEMAS:
        raise unsupported
    try:
        ifcopenshell.schema_by_name(schema.upper())
    except RuntimeError:
        raise unsupported from None
    ifcopenshell.get_log()  # reading the log empties it
    model = ifcopenshell.file.from_string(_escaped(data))
    complaints = ifcopenshell.get_log()
    if not model.good():
        cause = re.sub(r"\[.*?\] ", "", complaints.strip().rpartition("\n")[2])
        raise InputError(f"is damaged: {cause[:200] or 'it is not valid STEP'}")
    if not model.by_type("IfcProject"):
        raise InputError("is incomplete: it holds no IfcProject")
    return model, complaints


def _escaped(data: bytes) -> str:
    """ASCII text. Many exporters write raw UTF-8 or Windows-1252, which IfcOpenShell drops."""
    if data.isascii():
        return data.decode()

    def escape(run: re.Match[bytes]) -> bytes:
        try:
            text = run[0].decode()
        except UnicodeDecodeError:
            text = run[0].decode("cp1252", "replace")
        return b"\\X4\\" + text.encode("utf-32-be").hex().upper().encode() + b"\\X0\\"

    return re.sub(rb"[\x80-\xff]+", escape, data).decode()


def _records(data: bytes) -> dict[int, bytes]:
    return {int(m[1]): m[0] for m in _RECORD.finditer(data) if m[1]}


def _reserve_ids(model: ifcopenshell.file, last: int) -> None:
    """Keep new entities off the numbers of records that the parser skipped."""
    try:
        model.by_id(last)
    except RuntimeError:
        model.remove(model.create_entity("IfcCartesianPoint", id=last))


def _restore(data: bytes, source: bytes) -> bytes:
    """`data` with each record that has not been edited, or was never parsed, as `source` spells it."""
    original = _records(source)
    parsed = _records(_parse(source)[0].to_string().encode())

    def spelling(record: re.Match[bytes]) -> bytes:
        key = int(record[1] or -1)
        return original.get(key, record[0]) if parsed.get(key) == record[0] else record[0]

    body, end, tail = _RECORD.sub(spelling, data).rpartition(b"ENDSEC;")
    skipped = [record + b"\n" for key, record in original.items() if key not in parsed]
    return b"".join([body, *skipped, end, tail])
