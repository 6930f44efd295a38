"""The library file. docs/similar.md describes its tables."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError, OutputError
from ..rooms.jsonl import room_from, room_record, to_line
from ..rooms.likeness import is_furnished
from ..rooms.room import Room

APPLICATION_ID = int.from_bytes(b"RWLB")
FORMAT_VERSION = 1
PATIENCE = 120  # seconds to wait for another process's write
_SCHEMA = (
    """CREATE TABLE sources (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, project TEXT NOT NULL,
        stamp TEXT NOT NULL, digest TEXT NOT NULL, generated INTEGER NOT NULL)""",
    """CREATE TABLE rooms (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
        type TEXT NOT NULL, area REAL NOT NULL, furnished INTEGER NOT NULL,
        weights TEXT NOT NULL, vector BLOB NOT NULL)""",
    # Apart, so that a search reads the vectors without paging through the rooms.
    "CREATE TABLE records (room INTEGER PRIMARY KEY REFERENCES rooms ON DELETE CASCADE, record BLOB NOT NULL)",
    "CREATE INDEX rooms_by_source ON rooms (source)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Source(NamedTuple):
    """A file that was indexed."""

    path: str
    project: str
    stamp: str = ""  # its size and time, which spare reading it again
    digest: str = ""
    generated: bool = False


@contextmanager
def open_library(path: Path, create: bool = False) -> Iterator["Library"]:
    if not create and not path.is_file():
        raise InputError(f"the library {path} does not exist; make it with `roomwright index`")
    try:
        with closing(sqlite3.connect(path, PATIENCE, isolation_level=None)) as connection:
            yield Library(connection, path, create)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise InputError(f"{path} is not a Roomwright library") from error
        if error.sqlite_errorcode in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE):
            if not path.stat().st_size:
                path.unlink()
            raise OutputError(f"cannot write {path}; is the disk full? What was indexed so far is kept") from error
        raise InputError(f"cannot use {path}: {error}") from error


class Library:
    """Each change is one transaction, so a killed run or a second one finds whole projects only."""

    def __init__(self, connection: sqlite3.Connection, path: Path, create: bool) -> None:
        self._connection, self._path, self._run = connection, path, connection.execute
        self._run("PRAGMA foreign_keys = ON")
        if create and not self._run("PRAGMA page_count").fetchone()[0]:
            with self._writing():
                if not self._run("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                    for statement in _SCHEMA:
                        self._run(statement)
        if self._run("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise InputError(f"{path} is not a Roomwright library")
        if self._run("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise InputError(f"{path} was made by a newer Roomwright; upgrade to use it")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._connection:
            self._run("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within the block, others' changes wait."""
        with self._connection:
            self._run("BEGIN")
            self._run("SELECT count(*) FROM sqlite_master").fetchall()
            yield

    def sources(self) -> dict[int, Source]:
        rows = self._run("SELECT id, path, project, stamp, digest, generated FROM sources")
        return {number: Source._make([*fields, bool(generated)]) for number, *fields, generated in rows}

    def put(self, source: Source, rooms: Sequence[Room], vectors: np.ndarray, weights: str) -> None:
        """In place of whatever came from that path before."""
        records = [zlib.compress(to_line(room_record(room)).encode()) for room in rooms]
        with self._writing():
            self._run("DELETE FROM sources WHERE path = ?", (source.path,))
            number = self._run("INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?)", source).lastrowid
            for room, record, vector in zip(rooms, records, vectors.astype("<f4"), strict=True):
                row = (number, room.room_type or "", room.area, is_furnished(room), weights, vector.tobytes())
                key = self._run("INSERT INTO rooms VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
                self._run("INSERT INTO records VALUES (?, ?)", (key, record))

    def relocate(self, number: int, source: Source) -> None:
        """The same content now has another time, or lies elsewhere."""
        with self._writing():
            self._run(
                "UPDATE OR IGNORE sources SET path = ?, project = ?, stamp = ? WHERE id = ?", (*source[:3], number)
            )

    def forget(self, numbers: Sequence[int]) -> None:
        with self._writing():
            self._connection.executemany("DELETE FROM sources WHERE id = ?", zip(numbers))

    def stale(self, weights: str) -> list[int]:
        """The rooms whose vectors other weights made."""
        return [key for (key,) in self._run("SELECT id FROM rooms WHERE weights != ?", (weights,))]

    def renew(self, keys: Sequence[int], vectors: np.ndarray, weights: str) -> None:
        rows = [(weights, vector.tobytes(), key) for key, vector in zip(keys, vectors.astype("<f4"), strict=True)]
        with self._writing():
            self._connection.executemany("UPDATE rooms SET weights = ?, vector = ? WHERE id = ?", rows)

    def rows(self) -> list[tuple[int, int, str, float, bool, str, bytes]]:
        return self._run("SELECT id, source, type, area, furnished, weights, vector FROM rooms ORDER BY id").fetchall()

    def rooms(self, keys: Sequence[int]) -> dict[int, Room]:
        """Those that are still there."""
        query = "SELECT room, record FROM records WHERE room IN (SELECT value FROM json_each(?))"
        try:
            rows = self._run(query, (json.dumps(list(keys)),)).fetchall()
            return {key: room_from(json.loads(zlib.decompress(record)), key) for key, record in rows}
        except (zlib.error, ValueError) as error:
            raise InputError(f"{self._path} is damaged; index its projects into a new library") from error
