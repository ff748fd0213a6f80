"""From files, frames and arrays to what the trainer reads."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from solvent.connection import CHUNK_BYTES, BadInput, Connection, FilePath, utf8_name
from solvent.program import Program
from solvent.v1.file_source_pb2 import FileSource


class DataFrame(Protocol):
    """A pandas frame."""

    @property
    def index(self) -> Any: ...
    def to_csv(self, *args: Any, **kwargs: Any) -> Any: ...


@dataclass(frozen=True)
class Arrays:
    """Samples as NumPy or SciPy arrays.

    `features` is [samples, features], or [samples, costs, features] where each cost has its own.
    `costs` is [samples, costs], and predictions need none. The costs are those of `cost_names` or,
    without it, of all the base task's variables in their order.
    """

    features: Any
    costs: Any = None
    cost_names: Sequence[str] | None = None


Task: TypeAlias = FilePath | Program
# The keys of a mapping are the names that a table's `model` column gives.
Tasks: TypeAlias = Task | Sequence[Task] | Mapping[str, Program]
Table: TypeAlias = FilePath | DataFrame | Mapping[str, Any]
Data: TypeAlias = Table | Arrays | NDArray[Any]


def send_file(connection: Connection, path: FilePath) -> FileSource:
    return connection.upload(os.fspath(path), Path(path))


def _is_listed(path: Path, folder: Path) -> bool:
    """The records of Spark begin with an underscore, and those of macOS with a point."""
    return not any(part.startswith((".", "_")) for part in path.relative_to(folder).parts)


def _model_files(path: FilePath) -> list[FilePath]:
    folder = Path(path)
    if not folder.is_dir():
        return [path]
    endings = (".lp", ".mps", ".lp.gz", ".mps.gz")
    files = sorted(folder.iterdir())
    models: list[FilePath] = [
        file for file in files if file.name.lower().endswith(endings) and file.name[0] != "."
    ]
    if not models:
        raise BadInput(f"{folder} holds no .lp or .mps file")
    return models


def _send_parts(connection: Connection, folder: Path) -> FileSource:
    if (folder / "_delta_log").is_dir():
        raise BadInput(f"{folder} is a Delta table, whose files may hold deleted rows; export it")
    files = [
        file for file in folder.rglob("*.parquet") if file.is_file() and _is_listed(file, folder)
    ]
    if not files:
        raise BadInput(f"{folder} is a folder, and holds no .parquet file")
    # Numbers count by their value, so that part-10 follows part-9.
    files.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)))
    parts = [connection.upload(file.relative_to(folder).as_posix(), file) for file in files]
    return FileSource(name=utf8_name(str(folder)), parts=parts)


def send_text(connection: Connection, name: str, text: str) -> FileSource:
    if len(text) < CHUNK_BYTES:
        return FileSource(name=name, text=text)
    return connection.upload(name, text.encode())


def send_tasks(connection: Connection, tasks: Tasks) -> list[FileSource]:
    named: Iterable[tuple[str, Task]]
    if isinstance(tasks, Mapping):
        named = tasks.items()
    elif isinstance(tasks, str | os.PathLike | Program):
        named = [("program", tasks)]
    else:
        named = ((f"program{i}", task) for i, task in enumerate(tasks))
    files = []
    for name, task in named:
        if isinstance(task, Program):
            files.append(send_text(connection, f"{name.removesuffix('.mps')}.mps", task.to_mps()))
        else:
            files.extend(send_file(connection, path) for path in _model_files(task))
    return files


def send_table(
    connection: Connection, name: str, table: Table, saved_as: FileSource | None = None
) -> FileSource:
    """`saved_as` holds the fields that say how a table on disk was saved."""
    if isinstance(table, str | os.PathLike):
        path = Path(table)
        file = _send_parts(connection, path) if path.is_dir() else send_file(connection, table)
        file.MergeFrom(saved_as or FileSource())
        return file
    if isinstance(table, Mapping):
        return send_text(connection, name, _csv_of_columns(table))
    # An index with a name is one of the columns, and so is one of dates.
    has_dates = table.index.inferred_type in ("date", "datetime", "datetime64", "period")
    return send_text(connection, name, table.to_csv(index=any(table.index.names) or has_dates))


def send_data(
    connection: Connection,
    data: Data,
    variable_names: Callable[[], Sequence[str]],
    saved_as: FileSource,
) -> FileSource:
    """`variable_names` is called only for arrays that need them."""
    if isinstance(data, np.ndarray) or hasattr(data, "toarray"):
        data = Arrays(data)
    if isinstance(data, Arrays):
        data = _columns_of(data, variable_names)
    return send_table(connection, "data.csv", data, saved_as)


def _csv_of_columns(columns: Mapping[str, Any]) -> str:
    cells = [np.atleast_1d(column) for column in columns.values()]
    for name, column in zip(columns, cells, strict=True):
        if column.shape != cells[0].shape[:1]:
            raise BadInput(f"column {name} has shape {column.shape}; expected {cells[0].shape[:1]}")
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    # NumPy's finer times would turn into numbers.
    lists = (
        c.astype("datetime64[s]").tolist() if c.dtype.kind == "M" else c.tolist() for c in cells
    )
    writer.writerows(zip(*lists, strict=True))
    return text.getvalue()


def _dense(array: Any) -> NDArray[np.float64]:
    return np.asarray(array.toarray() if hasattr(array, "toarray") else array, dtype=float)


def _columns_of(arrays: Arrays, variable_names: Callable[[], Sequence[str]]) -> dict[str, Any]:
    features = _dense(arrays.features)
    if features.ndim not in (2, 3):
        raise BadInput(f"the features have shape {features.shape}; they need a row for each sample")
    columns: dict[str, Any] = {
        f"feature{f}": features[..., f].ravel() for f in range(features.shape[-1])
    }
    if features.ndim == 2 and arrays.costs is None:
        return columns

    names = list(variable_names() if arrays.cost_names is None else arrays.cost_names)
    shape = (len(features), len(names))
    costs = None if arrays.costs is None else _dense(arrays.costs)
    if costs is not None and costs.shape != shape:
        raise BadInput(f"the costs have shape {costs.shape}; the samples and names give {shape}")
    if features.ndim == 2 and costs is not None:
        return columns | dict(zip(names, costs.T, strict=True))
    if features.shape[:2] != shape:
        raise BadInput(f"the features have shape {features.shape}, for {len(names)} costs")
    columns["sample"] = np.repeat(np.arange(len(features)), len(names))
    columns["variable"] = names * len(features)
    return columns if costs is None else columns | {"cost": costs.ravel()}
