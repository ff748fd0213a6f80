"""Programs from the models of PuLP, Pyomo, linopy and highspy.

Each model is read through its library's own objects. Their exporters would rewrite its names, and
some of them lose its sense or its constant. No library is imported unless its model is given.

Each reader lists the parts of a model that it knows, and refuses any other part that is in use.
"""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

from solvent.modelling.builder import Builder
from solvent.modelling.from_highspy import read_highs
from solvent.modelling.from_linopy import read_linopy
from solvent.modelling.from_pulp import read_pulp
from solvent.modelling.from_pyomo import read_pyomo
from solvent.program import Program


class PulpProblem(Protocol):
    def writeLP(self, *args: Any, **kwargs: Any) -> Any: ...


class PyomoModel(Protocol):
    def component_data_objects(self, *args: Any, **kwargs: Any) -> Any: ...


class LinopyModel(Protocol):
    def add_variables(self, *args: Any, **kwargs: Any) -> Any: ...


class HighsModel(Protocol):
    def getLp(self) -> Any: ...


AnyProgram: TypeAlias = Program | PulpProblem | PyomoModel | LinopyModel | HighsModel


def is_program(candidate: object) -> bool:
    return isinstance(candidate, Program) or _reader_of(candidate) is not None


def as_program(model: AnyProgram) -> Program:
    """The model as it stands now, with its names, its sense and its objective's constant."""
    if isinstance(model, Program):
        return model
    read = _reader_of(model)
    if read is None:
        raise TypeError(
            f"a task cannot be of type {type(model).__name__}; give the path of an LP or MPS file, "
            "a solvent.Program, or a model of PuLP, Pyomo, linopy or highspy"
        )
    return read(model).finish()


# By the package and the name of a model's class, or of one of its bases.
READERS: dict[tuple[str, str], Callable[[Any], Builder]] = {
    ("pulp", "LpProblem"): read_pulp,
    ("pyomo", "BlockData"): read_pyomo,
    ("linopy", "Model"): read_linopy,
    ("highspy", "_Highs"): read_highs,
    ("highspy", "HighsModel"): read_highs,
    ("highspy", "HighsLp"): read_highs,
}


def _reader_of(model: object) -> Callable[[Any], Builder] | None:
    keys = ((base.__module__.partition(".")[0], base.__name__) for base in type(model).__mro__)
    return next((READERS[key] for key in keys if key in READERS), None)
