"""Batches of solves on the trainer's workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solvent.connection import Connection
from solvent.errors import BadInput
from solvent.program import Program
from solvent.v1 import solve_pb2, trainer_service_pb2
from solvent.v1.file_source_pb2 import FileSource

# Well under a trainer's default --max-message-mb.
REQUEST_BYTES = 32 << 20


@dataclass(frozen=True)
class Solutions:
    """An entry for each solve. Where there is no feasible point, its numbers are NaN."""

    # "OPTIMAL", "INFEASIBLE", "UNBOUNDED" or "LIMIT".
    statuses: list[str]
    objectives: NDArray[np.float64]
    # [solves, variables]
    values: NDArray[np.float64]
    # Those of the first program.
    variable_names: Sequence[str] = ()

    def to_frame(self) -> Any:
        """The values as a pandas frame."""
        import pandas

        return pandas.DataFrame(self.values, columns=self.variable_names)


def status_of(result: solve_pb2.SolveResult) -> str:
    return solve_pb2.SolveStatus.Name(result.status).removeprefix("SOLVE_STATUS_")


def read_program(connection: Connection, file: FileSource) -> Program:
    request = trainer_service_pb2.ReadProgramRequest(file=file)
    response = connection.call("ReadProgram", request, trainer_service_pb2.ReadProgramResponse)
    return Program.from_message(response.milp)


def solve(
    connection: Connection,
    programs: Program | Sequence[Program],
    objectives: ArrayLike | None,
    incumbents: ArrayLike | None,
    options: solve_pb2.SolveOptions,
) -> Solutions:
    given = [programs] if isinstance(programs, Program) else list(programs)
    widths = {len(program.milp.objective) for program in given}
    if len(widths) != 1:
        raise BadInput("a batch needs programs, all with the same number of variables")
    if objectives is None:
        objectives = [list(program.milp.objective) for program in given]
    rows = np.atleast_2d(np.asarray(objectives, dtype=float))
    if isinstance(programs, Program):
        given *= len(rows)
    shape = (len(given), widths.pop())
    starts = None if incumbents is None else np.atleast_2d(np.asarray(incumbents, dtype=float))
    for field, array in (("objectives", rows), ("incumbents", starts)):
        if array is not None and array.shape != shape:
            raise BadInput(f"the {field} have shape {array.shape}; expected {shape}")
        if array is not None and not (finite := np.isfinite(array).all(axis=1)).all():
            raise BadInput(f"row {finite.argmin()} of the {field} is not finite")

    names = given[0].variable_names if given else []
    solutions = Solutions([], np.full(len(rows), np.nan), np.full(shape, np.nan), names)
    for request in _requests(given, rows, starts, options):
        response = connection.call("SolveMany", request, trainer_service_pb2.SolveManyResponse)
        for i, result in enumerate(response.results, len(solutions.statuses)):
            solutions.statuses.append(status_of(result))
            if result.values:
                solutions.objectives[i], solutions.values[i] = result.objective, result.values
    return solutions


def _requests(
    programs: Sequence[Program],
    objectives: NDArray[np.float64],
    incumbents: NDArray[np.float64] | None,
    options: solve_pb2.SolveOptions,
) -> Iterator[trainer_service_pb2.SolveManyRequest]:
    request, size = trainer_service_pb2.SolveManyRequest(options=options), 0
    for i, (program, objective) in enumerate(zip(programs, objectives, strict=True)):
        if size >= REQUEST_BYTES:
            yield request
            request, size = trainer_service_pb2.SolveManyRequest(options=options), 0
        if size == 0 or program is not programs[i - 1]:
            size += request.programs.add(milp=program.milp).ByteSize()
        incumbent = None if incumbents is None else incumbents[i].tolist()
        request.programs[-1].objectives.add(coefficients=objective.tolist(), incumbent=incumbent)
        size += 2 * objective.nbytes
    yield request
