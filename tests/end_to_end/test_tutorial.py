"""Runs the commands of docs/start/tutorial.md, and checks their decisions in PuLP and Pyomo."""

import csv
import json
import math
import os
import re
import runpy
import subprocess

import pyomo.environ as pyo
import pytest

from scripts.programs import BUILD, ROOT

SMALL, LARGE = (
    re.findall(r"```sh\n(.*?)```", part, re.S)
    for part in (ROOT / "docs/start/tutorial.md").read_text().split("## A larger plan")
)


def follow(commands, checkout):
    """Returns the copy of the examples that they worked in, and what they printed."""
    (checkout / "build").symlink_to(BUILD)
    (checkout / "examples").symlink_to(ROOT / "examples")
    variables = {"PATH": os.environ["PATH"], "TMPDIR": str(checkout), "HOME": str(checkout)}
    script = commands.replace("cp -r", "cp -rL")
    done = subprocess.run(
        ["bash", "-euc", script], cwd=checkout, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    (examples,) = checkout.glob("tmp.*/examples")
    return examples, done.stdout


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def demands_of(folder):
    (day,) = rows_of(folder / "tomorrow.csv")
    return {name[11:-1]: float(day[name]) for name in day if name.startswith("rhs:demand[")}


def test_the_pulp_example(tmp_path):
    examples, printed = follow("".join(SMALL) + "python make_tables.py", tmp_path)
    folder = examples / "tutorial"
    for shipped in (ROOT / "examples/tutorial").glob("*.*"):
        assert (folder / shipped.name).read_text() == shipped.read_text(), f"{shipped} is stale"
    result = json.loads((folder / "run/result.json").read_text())
    assert result["absolute_regret"] < result["baselines"]["forecast"]["absolute_regret"] / 2
    assert (folder / "run/report.html").exists()
    assert "CPU hours" in printed
    assert "trucks[" in printed
    assert "31 samples" in printed

    example = runpy.run_path(folder / "plan.py")
    for name, mills in (("order.csv", "MILLS"), ("strike.csv", "MILLS_IN_A_STRIKE")):
        plan, rows = example["model"](example[mills], demands_of(folder)), rows_of(folder / name)
        plan.assignVarsVals(
            {re.sub(r"\W", "_", r["variable"]).rstrip("_"): float(r["value"]) for r in rows}
        )
        assert plan.valid(eps=1e-6)
        trucks = sum(float(row["value"]) * float(row["cost"]) for row in rows if row["cost"])
        assert plan.objective.value() + trucks == pytest.approx(float(rows[0]["objective"]))
        assert {row["date"] for row in rows} == {"2026-02-01"}


def test_the_pyomo_example(tmp_path):
    # Few days and one epoch, to be quick.
    commands = LARGE[0].replace("make_tables.py", "make_tables.py 20")
    commands = commands.replace("--max-time", "--epochs 1 --max-time")
    examples, printed = follow(SMALL[0] + commands, tmp_path)
    folder = examples / "production"
    assert "variables: 4992, of which 96 integer and 3840 with predicted costs" in printed

    example = runpy.run_path(folder / "plan.py")
    for name, closed in (("order.csv", None), ("strike.csv", "plant1")):
        plan, rows = example["model"](closed), rows_of(folder / name)
        for index, demand in demands_of(folder).items():
            plan.wanted[tuple(index.split(","))] = demand
        values = {row["variable"]: float(row["value"]) for row in rows if row["value"]}
        prices = {row["variable"]: float(row["cost"]) for row in rows if row["cost"]}
        assert (len(values), len(prices)) == (4992, 300)
        for variable in plan.component_data_objects(pyo.Var):
            exported = variable.name.translate(str.maketrans("[,]", "(_)"))
            variable.set_value(
                values.get(variable.name, values.get(exported)), skip_validation=True
            )
            assert (
                -1e-6 <= variable.value <= (variable.ub if variable.has_ub() else math.inf) + 1e-6
            )
            assert variable.is_continuous() or variable.value.is_integer()
        assert min(row.slack() for row in plan.component_data_objects(pyo.Constraint)) > -1e-5
        materials = sum(
            values[term["variable"]] * prices[term["cost"]] * float(term["multiplier"])
            for term in rows_of(folder / "prices.csv")
        )
        assert pyo.value(plan.cost) + materials == pytest.approx(float(rows[0]["objective"]))
