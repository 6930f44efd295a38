"""Writes the benchmark's inputs that a folder lacks. It runs in the backend's interpreter."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from roomwright import api
from roomwright.ifc.files import save_model
from roomwright.ifc.new_model import model_of
from roomwright_training.scale.rooms import hall
from roomwright_training.scale.scanned_block import scanned_block
from roomwright_training.scale.scans import BLOCKS, SEED
from roomwright_training.scale.tower import write_tower
from roomwright_training.scans.clouds import write_cloud


def write_office(path, area):
    save_model(model_of([hall("office", area)], path.stem), path)


def write_library(path, projects):
    with TemporaryDirectory() as folder:
        api.index([write_tower(Path(folder, f"{seed}.ifc"), 10, seed) for seed in range(projects)], path)


def write_scan(path, block):
    write_cloud(scanned_block(*block, SEED)[0], path)


SIZES = {
    write_tower: {"rooms-100.ifc": 100, "rooms-1000.ifc": 1000},
    write_office: {"office-200.ifc": 200, "office-2000.ifc": 2000},
    write_library: {"library-50.sqlite": 50, "library-500.sqlite": 500},
    write_scan: {"flat.laz": BLOCKS[0], "building.laz": BLOCKS[1]},
}

if __name__ == "__main__":
    (inputs := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for write, sizes in SIZES.items():
        for name in (name for name in sizes if not (inputs / name).exists()):
            write(inputs / name, sizes[name])
