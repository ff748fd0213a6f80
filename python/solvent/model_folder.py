"""The folder of a live model, kept as `solvent train --out` and `solvent rollback` keep it.

Its model.pb is only ever replaced in one step, so a reader always finds a whole one.
"""

import contextlib
import os
import secrets
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from solvent.errors import BadInput

MODEL_FILE = "model.pb"
REPORT_FILE = "report.html"
RESULT_FILE = "result.json"
TESTED_FILE = "tested.csv"
# The model comes last, so that a copy that has one is complete.
FILES = (REPORT_FILE, TESTED_FILE, RESULT_FILE, MODEL_FILE)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two programs that change one folder take turns, wherever its file system has locks."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            with contextlib.suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def _read(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in FILES if (folder / name).exists()}


def _write(files: Mapping[str, bytes], folder: Path) -> None:
    """Removes a file that `files` lacks, since it would be taken for this model's."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        if name not in files:
            (folder / name).unlink(missing_ok=True)
            continue
        draft = folder / f"solvent-draft-{secrets.token_hex(8)}"
        try:
            with draft.open("xb") as file:
                file.write(files[name])
                file.flush()
                os.fsync(file.fileno())
            draft.replace(folder / name)
        finally:
            draft.unlink(missing_ok=True)


def _numbered(parent: Path) -> dict[int, Path]:
    return {int(path.name): path for path in parent.glob("*") if path.name.isdecimal()}


def _set_aside(files: Mapping[str, bytes], parent: Path) -> None:
    _write(files, parent / str(max(_numbered(parent), default=0) + 1))


def install(files: Mapping[str, bytes], folder: Path) -> None:
    """Keeps another model that is there as the latest of earlier/1, earlier/2 and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        live = _read(folder)
        if live.get(MODEL_FILE, files[MODEL_FILE]) != files[MODEL_FILE]:
            _set_aside(live, folder / "earlier")
        _write(files, folder)


def roll_back(folder: Path) -> None:
    """Makes the latest of the earlier models the live one, which goes to rolled-back/N."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is no folder; give the one that the model was saved in")
    with _locked(folder):
        earlier = _numbered(folder / "earlier")
        numbers = [number for number in earlier if (earlier[number] / MODEL_FILE).exists()]
        if not numbers:
            raise BadInput(f"{folder} holds no earlier model to go back to")
        latest, live = earlier[max(numbers)], _read(folder)
        if MODEL_FILE in live:
            _set_aside(live, folder / "rolled-back")
        _write(_read(latest), folder)
        _write({}, latest)
        # Anything else in there is the user's.
        with contextlib.suppress(OSError):
            latest.rmdir()
