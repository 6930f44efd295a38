"""Layouts and speed on real rooms and buildings, beside the project's targets.

The data folder holds `rooms/`, `ifc/` and, in `tools/`, a scorer and an auditor that share no code with Roomwright.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tabulate import tabulate

from roomwright import api
from roomwright.errors import InputError, RoomwrightError
from roomwright.networks import networks
from roomwright.rooms.jsonl import Record, read_records, room_record, write_records
from roomwright.rooms.naming import broad_type
from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import Room
from roomwright.rules.metrics import coverage
from roomwright.sbm.furnisher import Furnisher

from ..rooms.designer import design
from .alone import network_alone
from .expectations import expectations
from .layouts import cold_times, programme_of

AGREEMENT = {"sh3d": "0.40", "archilyse": "0.60"}  # the evaluation files, with the target for each
COLD, REPEATS = "nibs-office.ifczip", 3
SHIPPED, ALONE = "99 / 85 / 93 / 0.2 / 0", "85 / 55 / 6"
CORES = os.cpu_count() or 1

Row = tuple[str, str, str, str]  # measure, on what, figure, target


def target_table(data: Path, parts: Collection[str], weights: Path | None) -> str:
    if not (data / "tools" / "score_rooms.py").is_file():
        raise InputError(f"{data} has no tools/score_rooms.py; docs/benchmarks.md says what the folder must hold")
    with tempfile.TemporaryDirectory() as folder:
        bench, rows = _Bench(data, Path(folder), weights), list[Row]()
        for name in AGREEMENT:
            rows += bench.rooms(name) if "rooms" in parts else ()
            rows += bench.alone(name) if "alone" in parts else ()
        rows += bench.buildings("audit" in parts) if {"buildings", "audit"} & set(parts) else ()
        rows += (*bench.warm(), *bench.batch(), *bench.cold()) if "speed" in parts else ()
    return tabulate(rows, ["Measure", "On", "Figure", "Target"], "github", disable_numparse=True)


def _cov(rooms: Sequence[Room]) -> str:
    return f"{np.mean([coverage(room, programme_of(room)) for room in rooms]):.1f}"


def _essentials(room: Room) -> list[bool]:
    programme = programme_of(room)
    counts = programme.counts(room.entities)
    return [count >= want.least for want, count in zip(programme.wants, counts, strict=True) if want.least]


def _share(met: Sequence[bool]) -> str:
    return f"{np.mean(met):.1%} of {len(met)}" if met else "none"


@dataclass(frozen=True)
class _Bench:
    data: Path
    scratch: Path
    weights: Path | None

    def _tool(self, name: str, *arguments: Path) -> Record:
        command = [sys.executable, "-B", *map(str, (self.data / "tools" / name, *arguments))]
        done = subprocess.run(command, capture_output=True, text=True, check=False)  # the auditor exits 1 on a fault
        if not done.stdout:
            raise InputError(f"{name} failed: {done.stderr.strip().splitlines()[-1]}")
        return json.loads(done.stdout)

    def _written(self, name: str, records: list[Record]) -> Path:
        write_records(records, path := self.scratch / f"{name}.jsonl")
        return path

    def _emptied(self, name: str) -> list[Room]:
        rooms = (replace(room, entities=()) for _, room in read_records(self.data / "rooms" / f"{name}.jsonl"))
        return [room for room in rooms if programme_for(room.room_type, room.area)]

    def _scored(self, people: Path, rooms: Sequence[Room]) -> Record:
        return self._tool("score_rooms.py", people, self._written("made", list(map(room_record, rooms))))

    def _quality(self, on: str, rooms: Sequence[Room], made: Record) -> Row:
        figures = "{} / {nav:.1f} / {nav_usable:.1f} / {oc:.2f} / {outside_m2:g}".format(_cov(rooms), **made)
        return "Cov / Nav / usable Nav / OC / m² outside", f"{on}, {made['rooms']} rooms", figures, SHIPPED

    def rooms(self, name: str) -> Iterator[Row]:
        rooms = [api.furnish_room(room, weights=self.weights).room for room in self._emptied(name)]
        found = self._scored(self.data / "rooms" / f"{name}.jsonl", rooms)
        ours, theirs = found["generated"]["pieces"], found["people"]["pieces"]
        yield self._quality(name, rooms, found["generated"])
        yield "Pieces a room", name, f"{ours:.1f}, {ours / theirs:.0%} of people's {theirs:.1f}", "85%"
        agrees = f"{found['main_agrees']:.2f}"
        yield "The main piece agrees", f"{name}, {found['main_rooms']} rooms", agrees, AGREEMENT[name]

    def alone(self, name: str) -> Iterator[Row]:
        model, rng = networks(self.weights).furnisher.model, np.random.default_rng(0)
        rooms = [replace(r, entities=network_alone(model, r, programme_of(r), rng)) for r in self._emptied(name)]
        made = self._scored(self.data / "rooms" / f"{name}.jsonl", rooms)["generated"]
        yield "The network alone: Cov / Nav / OC", name, f"{_cov(rooms)} / {made['nav']:.1f} / {made['oc']:.2f}", ALONE

    def buildings(self, audited: bool) -> Iterator[Row]:
        """Scores are of the rooms that had no furniture, so that they are Roomwright's alone."""
        rooms, audits = list[Room](), list[Record]()
        for model in sorted((self.data / "ifc").glob("*.ifc*")):
            try:
                result = api.furnish(model, self.scratch / "out.ifc", weights=self.weights, jobs=CORES)
            except RoomwrightError as error:
                print(f"Left out: {error}", file=sys.stderr)
                continue
            rooms += [outcome.room for outcome in result.outcomes if outcome.layouts]
            audits += [self._tool("audit_ifc.py", model, self.scratch / "out.ifc")] if audited else []
        new = [replace(r, id=str(i)) for i, r in enumerate(rooms) if all(e.ours for e in r.entities)]
        bare = [room_record(replace(r, entities=(), room_type=broad_type(r.room_type or ""))) for r in new]
        yield self._quality("buildings", new, self._scored(self._written("bare", bare), new)["generated"])
        met = [there for room in rooms for there in _essentials(room)]
        yield "Essentials of our programmes", f"buildings, {len(rooms)} rooms", _share(met), "97%"
        yield from ((name, "buildings", _share(met), "") for name, met in expectations(rooms).items())
        if audits:
            wanted, on = sum(a["essentials_wanted"] for a in audits), f"{len(audits)} buildings"
            lacking = sum(len(audit["essentials_lacking"]) for audit in audits)
            yield "Essentials by the audit", on, f"{1 - lacking / wanted:.1%} of {wanted}", "97%"
            faults = sum(sum(audit["fault_counts"].values()) for audit in audits)
            yield "Faults by the audit", on, f"{faults} in {sum(a['pieces'] for a in audits)} pieces", "0"

    def warm(self) -> Iterator[Row]:
        """A new furnisher for each room, so that none is remembered."""
        model, rng, rows = networks(self.weights).furnisher.model, np.random.default_rng(0), []
        for room in (room for name in AGREEMENT for room in self._emptied(name)):
            began = time.perf_counter()
            ours = Furnisher(model).layouts(room, programme_of(room))[0].score
            between = time.perf_counter()
            theirs = design(room, programme_of(room), rng).final_score
            rows.append((between - began, time.perf_counter() - between, ours, theirs))
        (seconds, designers, *_), (*_, ours, theirs) = np.array(rows).T, np.mean(rows, 0)
        on, spread = f"{len(rows)} rooms", "{:.3f} / {:.3f} / {:.2f} s".format(*np.percentile(seconds, [50, 95, 100]))
        yield "One warm room: median / 95th percentile / worst", on, spread, "0.15 s"
        ratio = f"{designers.sum() / seconds.sum():.1f} times, at a rules' score of {ours:.1f} to {theirs:.1f}"
        yield "Speed beside the designer's", on, ratio, "10 times"

    def batch(self) -> Iterator[Row]:
        """From file to file, with the weights loaded. The seed is one that no other row uses, for the same reason."""
        rooms = [room_record(room) for name in AGREEMENT for room in self._emptied(name)]
        source, began = self._written("batch", rooms), time.perf_counter()
        api.furnish(source, source, api.Wishes(seed=1), weights=self.weights, jobs=CORES)
        rate = len(rooms) / (time.perf_counter() - began)
        yield "A batch", f"{len(rooms)} rooms, {CORES} cores", f"{rate:.1f} rooms/s", "25 rooms/s"

    def cold(self) -> Iterator[Row]:
        runs = [cold_times(self.data / "ifc" / COLD, self.weights) for _ in range(REPEATS)]
        tessellated, _, furnished, _ = np.median(runs, 0)
        figure = f"{furnished / tessellated:.1f} times: {furnished:.1f} s to {tessellated:.1f} s"
        yield "A cold run beside tessellation", f"{COLD}, median of {REPEATS}", figure, "3 times"
