"""python -m roomwright_training.render MODEL.ifc OUT.png [--storey NAME]"""

import argparse
from pathlib import Path

from roomwright.errors import RoomwrightError
from roomwright.files import replacing
from roomwright.ifc.files import open_model

from .pictures.cutaway import render


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw a 3D cut-away of one storey.")
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path, help="a .png file")
    parser.add_argument("--storey", metavar="NAME", help="default: the one with the most furniture")
    args = parser.parse_args()
    try:
        image = render(open_model(args.model), args.storey)
        with replacing(args.output) as scratch:
            image.save(scratch, "PNG")
    except RoomwrightError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
