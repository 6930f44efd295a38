"""What a batch has written, so that a second run makes only the rest and overwrites nobody's work."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .. import __version__
from ..errors import OutputError
from ..files import digest_of, replacing, stamp_of

FOLDER = ".roomwright"  # within the output folder


def job_key(options: object, inputs: Sequence[Path]) -> str:
    """Changes with the options, with any of the files and with Roomwright's version."""
    files = [file for path in inputs for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    stamps = [stamp_of(file) for file in files if file.is_file()]
    return hashlib.sha256(json.dumps([__version__, options, stamps], default=vars, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Entry:
    """One output's record. Each has a file of its own, as workers on several machines write them."""

    folder: Path
    name: Path  # of the output, within the folder
    job: str

    @property
    def output(self) -> Path:
        return self.folder / self.name

    @property
    def _stage(self) -> Path:
        return self.folder / FOLDER / hashlib.sha256(bytes(self.name)).hexdigest()[:32]

    def _record(self) -> tuple[str, list[str]]:
        """The job that last ended, and the digests that the output may have if nobody has touched it."""
        try:
            record = json.loads(self._stage.with_suffix(".json").read_bytes())
            return record["job"], record["digests"]
        except (OSError, ValueError, KeyError, TypeError):
            return "", []

    def _note(self, job: str, digests: list[str]) -> None:
        with replacing(self._stage.with_suffix(".json")) as scratch:
            scratch.write_text(json.dumps({"job": job, "digests": digests}))

    def is_done(self) -> bool:
        return self._record()[0] == self.job and self.output.is_file()

    @contextmanager
    def making(self) -> Iterator[Path]:
        """Yield where the job is to write. That file becomes the output only once the record knows it."""
        self._untouched()
        self._stage.mkdir(parents=True, exist_ok=True)
        try:
            yield (staged := self._stage / self.name.name)
            digest = digest_of(staged)
            self._note("", [digest, *self._untouched()])
            self.output.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(self.output)
            self._note(self.job, [digest])
        except OutputError as error:
            raise OutputError(str(error).replace(str(self._stage), str(self.output.parent))) from error
        finally:
            shutil.rmtree(self._stage)

    def _untouched(self) -> list[str]:
        """The digest of the output, if there is one. It must be as a batch left it, or it is somebody's work."""
        if not self.output.is_file():
            return []
        if (digest := digest_of(self.output)) in (known := self._record()[1]):
            return [digest]
        how = "was changed after a batch wrote it" if known else "was not written by a batch"
        raise OutputError(f"{self.output} {how}, and is kept; move it away to have it made anew")
