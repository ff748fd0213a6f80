"""From files, frames and arrays to what the trainer reads."""

import csv
import datetime
import io
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from solvent.access import FilePath
from solvent.connection import CHUNK_BYTES, Connection, utf8_name
from solvent.errors import BadInput
from solvent.modelling import AnyProgram, as_program, is_program
from solvent.names import without_spaces
from solvent.oracles.oracle import Oracle
from solvent.v1.file_source_pb2 import FileSource


class DataFrame(Protocol):
    """A pandas frame, or one of its rows."""

    @property
    def index(self) -> Any: ...
    def to_csv(self, *args: Any, **kwargs: Any) -> Any: ...


class PolarsFrame(Protocol):
    """A Polars frame, lazy or not."""

    def lazy(self) -> Any: ...


class ArrowTable(Protocol):
    """An Arrow table or batch, or anything else that Arrow can read as a stream."""

    def __arrow_c_stream__(self, *args: Any, **kwargs: Any) -> Any: ...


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


Task: TypeAlias = FilePath | AnyProgram
# The keys of a mapping are the names that a table's `model` column gives.
Tasks: TypeAlias = Task | Sequence[Task] | Mapping[str, Task]
Table: TypeAlias = (
    FilePath
    | DataFrame
    | PolarsFrame
    | ArrowTable
    | Mapping[str, Any]
    | Sequence[Mapping[str, Any]]
)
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


def send_tasks(connection: Connection, tasks: Tasks, own_names: dict[str, str]) -> list[FileSource]:
    """Adds to `own_names` each variable that a model file must spell otherwise than the user."""
    named: Iterable[tuple[str, Any]]
    if isinstance(tasks, str | os.PathLike) or is_program(tasks) or not isinstance(tasks, Iterable):
        named = [("program", tasks)]
    elif isinstance(tasks, Mapping):
        named = tasks.items()
    else:
        named = ((f"program{i}", task) for i, task in enumerate(tasks))
    files: list[FileSource] = []
    for name, task in named:
        if isinstance(task, str | os.PathLike):
            files.extend(send_file(connection, path) for path in _model_files(task))
            continue
        if isinstance(task, Oracle):
            connection.host(task)
            files.append(send_text(connection, f"{task.name}.oracle", task.to_json()))
            continue
        program = as_program(task)
        spellings = {without_spaces(own): own for own in program.variable_names}
        own_names |= {tight: own for tight, own in spellings.items() if tight != own}
        file_name = f"{str(name).removesuffix('.mps')}.mps"
        files.append(send_text(connection, file_name, program.to_mps()))
    return files


def send_table(
    connection: Connection, name: str, table: Table, saved_as: FileSource | None = None
) -> FileSource:
    """Messages call a frame by `name`. `saved_as` says how a table on disk was saved."""
    if isinstance(table, str | os.PathLike):
        path = Path(table)
        file = _send_parts(connection, path) if path.is_dir() else send_file(connection, table)
        file.MergeFrom(saved_as or FileSource())
        return file
    file = _send_frame(connection, name, table)
    file.from_frame = True
    return file


def _send_frame(connection: Connection, name: str, given: Any) -> FileSource:
    if hasattr(given, "_asdict"):
        given = given._asdict()
    elif _is_pandas_row(given):
        given = _cells_of(given)
    elif isinstance(given, list | tuple) and all(isinstance(row, Mapping) for row in given):
        keys = {key: None for row in given for key in row}
        given = {key: [row.get(key) for row in given] for key in keys}
    if isinstance(given, Mapping):
        return send_text(connection, name, _csv_of_columns(given))
    if hasattr(given, "to_csv") and hasattr(given, "index"):
        # An index with a name is one of the columns, and so is one of dates.
        has_dates = given.index.inferred_type in ("date", "datetime", "datetime64", "period")
        return send_text(connection, name, given.to_csv(index=any(given.index.names) or has_dates))
    return connection.upload(name, _parquet_of(given))


def _parquet_of(table: Any) -> bytes:
    file = io.BytesIO()
    if type(table).__module__.startswith("polars.") and hasattr(table, "lazy"):
        table.lazy().collect().write_parquet(file)
    elif hasattr(table, "__arrow_c_stream__"):
        import pyarrow
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.table(table), file)
    else:
        raise TypeError(
            f"a table cannot be of type {type(table).__name__}; give a path, a frame of pandas or "
            "Polars, an Arrow table, a dictionary of columns, or one row with its columns' names"
        )
    return file.getvalue()


def _is_pandas_row(data: Any) -> bool:
    return hasattr(data, "to_csv") and getattr(data, "ndim", 2) == 1


def _cells_of(row: Any) -> dict[str, Any]:
    """pandas turns a row's whole numbers into floats, and a label 3 must not become 3.0."""
    cells = {
        name: int(cell) if isinstance(cell, float) and cell.is_integer() else cell
        for name, cell in row.items()
    }
    return {"": row.name} | cells if isinstance(row.name, datetime.date) else cells


def with_date_named(data: Data, date_columns: Callable[[], Sequence[str]]) -> Data:
    """A row of a frame keeps its index's date, but not the name that the model knows it by."""
    if not _is_pandas_row(data):
        return data
    cells = _cells_of(data)
    if "" in cells and len(lacking := set(date_columns()) - cells.keys()) == 1:
        return {lacking.pop(): cells.pop(""), **cells}
    return cells


def send_data(
    connection: Connection,
    data: Data,
    variable_names: Callable[[], Sequence[str]],
    saved_as: FileSource,
) -> FileSource:
    """`variable_names` is called only for arrays that need them."""
    if isinstance(data, np.ndarray) or hasattr(data, "toarray"):
        # An array of one dimension is a single sample's features.
        data = Arrays(np.atleast_2d(_dense(data)))
    if isinstance(data, Arrays):
        data = _columns_of(data, variable_names)
    return send_table(connection, "data", data, saved_as)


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


def numbers_of(field: str, values: Any) -> NDArray[np.float64]:
    """An array, a frame, or a PyTorch tensor on any device, as doubles in this process's memory."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().double().numpy()
    try:
        return _dense(values)
    except (TypeError, ValueError) as error:
        raise BadInput(f"{field} is not an array of numbers: {error}") from None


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
