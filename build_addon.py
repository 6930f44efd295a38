"""Writes the Blender extension, dist/roomwright-VERSION.zip. It needs nothing but Python 3.11 or later."""

import argparse
import re
import runpy
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent
FOLDERS = {"blender_addon": "", "backend/roomwright": "backend/roomwright", "assets": "backend/roomwright/assets"}
VERSION = runpy.run_path(str(ROOT / "backend/roomwright/__init__.py"))["__version__"]
PACKAGES = runpy.run_path(str(ROOT / "blender_addon/packages.py"))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
REQUIREMENTS, SAM = PROJECT["dependencies"], PROJECT["optional-dependencies"]["sam"]


def members() -> Iterator[tuple[str, bytes]]:
    for folder, inside in FOLDERS.items():
        for path in sorted((ROOT / folder).rglob("*")):
            name = path.relative_to(ROOT / folder)
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
                data = path.read_bytes()
                if path.name == "blender_manifest.toml":
                    data = re.sub(rb"(?m)^version = .*", f'version = "{VERSION}"'.encode(), data)
                yield (inside / name).as_posix(), data
    yield "LICENSE", (ROOT / "LICENSE").read_bytes()
    for listing, lines in (("requirements.txt", REQUIREMENTS), ("sam.txt", SAM)):
        yield listing, "".join(f"{line}\n" for line in lines).encode()


def build(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"roomwright-{VERSION}.zip"
    scratch = target.with_suffix(".part")
    with zipfile.ZipFile(scratch, "w") as archive:
        for name, data in members():
            member = zipfile.ZipInfo(name)  # undated, so equal sources give equal zips
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return scratch.replace(target)


def download_packages(folder: Path, torch_index: str) -> Path:
    """For this system and this Python, as pip chooses a package's dependencies by the interpreter that runs it."""
    target = folder / f"roomwright-{VERSION}-packages-{sysconfig.get_platform()}-py{sysconfig.get_python_version()}"
    pip = [sys.executable, *PACKAGES["PIP"], "download", "--only-binary", ":all:", "--dest", str(target)]
    subprocess.run([*pip, *PACKAGES["torch_arguments"](torch_index)], check=True)
    subprocess.run([*pip, "--find-links", str(target), PACKAGES["TORCH"], *REQUIREMENTS], check=True)
    return target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("-o", "--output", type=Path, default=ROOT / "dist", metavar="FOLDER", help="where to write (default: dist)")
    add("--offline", action="store_true", help="also download the backend's packages, for a machine with no network")
    add(
        "--torch-index", default=PACKAGES["TORCH_INDEX"], metavar="URL", help="where torch comes from; '' for pip's own"
    )
    args = parser.parse_args()
    try:
        print(f"Wrote {build(args.output)}")
        if args.offline:
            print(f"Wrote {download_packages(args.output, args.torch_index)}")
    except OSError as error:
        sys.exit(f"cannot write to {args.output}: {error.strerror}")
    except subprocess.CalledProcessError:
        sys.exit("the packages could not be downloaded; pip says why above")


if __name__ == "__main__":
    main()
