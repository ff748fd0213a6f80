"""What the groups of benchmarks share."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scripts.programs import BUILD, Cluster, Json, children_cpu_seconds, solvent, solvent_json

KNAPSACK = "knapsack { vary_weights: true }"
FACILITY = "facility_location { task_capacities { mean: 10 stddev: 5 } }"
LARGE_FACILITY = (
    "facility_location { facilities: 10 customers: 30 task_capacities { mean: 15 stddev: 7.5 } }"
)
LATTICE = "lattice { vary_end_points: true }"
GRID = "grid {}"
LOT_SIZING = "lot_sizing { vary_demands: true }"


@dataclass
class Row:
    work: str
    value: float
    unit: str
    detail: str
    # Without a target, the row only informs.
    comparison: Literal["at least", "at most"] | None = None
    target: float = 0
    # Whether the row's other conditions, which `detail` states, hold.
    sound: bool = True

    @property
    def met(self) -> bool:
        if self.comparison == "at least":
            return self.sound and self.value >= self.target
        return self.sound and (self.comparison is None or self.value <= self.target)


def spec(problem: str, *fields: str) -> str:
    return f"cost_prediction {{ {problem} recipe: RECIPE_LINEAR {' '.join(fields)} }}"


def train(job: str, *flags: object) -> Json:
    with Cluster() as scratch:
        return solvent_json("train", scratch.write("job.txtpb", job), *flags)


def tool(name: str, *arguments: object) -> str:
    command = [str(BUILD / "benchmarks" / name), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def regret_of(result: Json) -> float:
    general = result["generalization_regret"]
    return float(result["base_regret"] if general is None else general)


def earlier_seconds(*arguments: object) -> float | None:
    """The CPU that a command takes in the build of an earlier release, if one is named."""
    if (build := os.environ.get("SOLVENT_EARLIER_BUILD_DIR")) is None:
        return None
    start = children_cpu_seconds()
    solvent(*arguments, timeout=3600, build=Path(build)).check_returncode()
    return children_cpu_seconds() - start


def data_folder() -> str | None:
    return os.environ.get("SOLVENT_DATA_DIR")
