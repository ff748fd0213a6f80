"""A task whose solver is a Python function."""

import copy
import hashlib
import json
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from solvent.errors import BadInput
from solvent.program import Program
from solvent.v1 import task_pb2


class Oracle(Program):
    """Optimizes `costs @ solution` by calling `solve(costs)`, which alone knows the constraints.

    The costs are an array in the order of `variable_names`. The solution is one too, or a mapping
    from names to values, in which zeros may be left out.

    With `data`, the call is `solve(costs, data)`. That has a number for each name: the sample's
    own, from a table's column `rhs:NAME` or from `with_data`, or else the one given here.

    Workers and stored models know it by `name`, which is the function's unless it is given. A job
    plans its work by `seconds`, about what one call takes, and never by the clock.
    """

    def __init__(
        self,
        solve: Callable[..., Any],
        *,
        variable_names: Sequence[str],
        maximize: bool = False,
        data: Mapping[str, float] | None = None,
        name: str | None = None,
        seconds: float = 0.01,
    ):
        if not callable(solve):
            raise TypeError(f"solve must be a function, not a {type(solve).__name__}")
        if name is None:
            name = re.sub(r"[^\w.-]", "", getattr(solve, "__name__", ""), flags=re.ASCII)
            name = name[:63] or "oracle"
        if not re.fullmatch(r"[\w.-]{1,63}", name, re.ASCII):
            raise BadInput(f"name is {name!r}; give 1 to 63 letters, digits, '_', '-' and '.'")
        if isinstance(variable_names, str) or not len(variable_names):
            raise BadInput("variable_names needs a list of names")
        if not 0 <= seconds <= 1e6:
            raise BadInput(f"seconds is {seconds}; give about what one call takes, such as 0.05")
        usual = dict(sorted((data or {}).items()))
        numbers = [_finite(key, value) for key, value in usual.items()]
        super().__init__(
            np.zeros((len(usual), len(variable_names))),
            row_lower=numbers,
            row_upper=numbers,
            lower=-math.inf,
            maximize=maximize,
            variable_names=list(map(str, variable_names)),
            row_names=list(usual),
        )
        self.solve = solve
        self.takes_data = data is not None
        lines = ["maximize" if maximize else "minimize", *self.variable_names, "", *usual, ""]
        signature = hashlib.sha256("\n".join(lines).encode()).digest()
        self.milp.oracle.CopyFrom(
            task_pb2.Oracle(name=name, signature=signature, work=round(1e6 * seconds))
        )

    @property
    def name(self) -> str:
        return self.milp.oracle.name

    @property
    def data(self) -> dict[str, float]:
        return dict(zip(self.milp.row_names, self.milp.row_lower, strict=True))

    def with_data(self, data: Mapping[str, float] | None = None, /, **more: float) -> Self:
        """The task of one sample, for `Loss`, `regret` and `Client.solve`."""
        numbers = self.data
        for key, value in {**(data or {}), **more}.items():
            if key not in numbers:
                raise BadInput(f"the oracle has no data {key!r}; it has {list(numbers)}")
            numbers[key] = _finite(key, value)
        own = copy.copy(self)
        own.milp = copy.deepcopy(self.milp)
        own.milp.row_lower[:] = own.milp.row_upper[:] = list(numbers.values())
        return own

    def to_json(self) -> str:
        """The text of a model file that describes it. None of its code is in there."""
        described = {"oracle": self.name, "maximize": self.maximize, "data": self.data}
        described |= {"seconds": self.milp.oracle.work / 1e6, "variables": self.variable_names}
        return json.dumps(described) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes that file, for `solvent train --model`. Its name ends in .oracle."""
        Path(path).write_text(self.to_json(), encoding="utf-8")

    def to_mps(self) -> str:
        raise BadInput(f"the oracle {self.name!r} has no matrix to write; use save()")

    def __repr__(self) -> str:
        verb = "maximizes" if self.maximize else "minimizes"
        return f"<Oracle {self.name!r} that {verb} over {len(self.milp.objective)} variables>"


def _finite(name: str, value: Any) -> float:
    try:
        if abs(number := float(value)) <= 1e15:
            return number
    except (TypeError, ValueError):
        pass
    raise BadInput(f"the data {name!r} is {value!r}; each is one number of at most 1e15")
