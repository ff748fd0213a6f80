"""The default job on uncertain demand. Plans are scored here, by HiGHS or by a formula."""

import json
import math
import random
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import highspy

from benchmarks import common
from benchmarks.common import Row
from benchmarks.recourse_real import real_rows
from benchmarks.recourse_risk import risk_rows
from scripts.programs import Cluster, Json, solvent

Sample = dict[str, str]

NEWSVENDOR = """Minimize
 cost: waste + 9 short
Subject To
 demand: order + short - waste = 100
End
"""
PLANTS, PRODUCTS, WEEKS = range(8), range(20), range(5)
PRODUCTION_SAMPLES = 600
TESTED_PLANS = 100


def table_text(samples: list[Sample]) -> str:
    return "\n".join([",".join(samples[0]), *(",".join(one.values()) for one in samples)])


def run(*arguments: object) -> Json:
    done = solvent(*arguments, "--json", timeout=3600)
    done.check_returncode()
    result: Json = json.loads(done.stdout)
    return result


def train(scratch: Cluster, model: Path, history: Path, *flags: str) -> tuple[Path, Json]:
    """Its state folder is new, so that it finds no stored optima."""
    out = scratch.folder / f"model{len(flags)}"
    files = ["--model", model, "--data", history, "--out", out, "--state", f"{out}-state"]
    return out, run("train", *files, "--uncertain", "rhs:demand*", *flags)


def decide(scratch: Cluster, trained: Path, samples: list[Sample]) -> list[Json]:
    """The table that it is given lacks the demands."""
    known = [{key: cell for key, cell in one.items() if "rhs:" not in key} for one in samples]
    table = scratch.write("new.csv", table_text(known))
    decisions: list[Json] = run("predict", trained, "--data", table)["decisions"]
    return decisions


def chosen_name(result: Json) -> str:
    return str(next(one["name"] for one in result["candidates"] if one["chosen"]))


def read(model: Path) -> highspy.Highs:
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)
    highs.readModel(str(model))
    return highs


def outcome(model: Path, sample: Sample, decision: Json | None) -> float:
    """What a decision costs under the sample's demands or, without one, the best in hindsight."""
    highs = read(model)
    highs.setOptionValue("mip_rel_gap", 0.0)
    program = highs.getLp()
    for row, (name, upper) in enumerate(zip(program.row_names_, program.row_upper_, strict=True)):
        if f"rhs:{name}" in sample:
            demand = float(sample[f"rhs:{name}"])
            highs.changeRowBounds(row, demand, upper if math.isinf(upper) else demand)
    for column, name in enumerate(program.col_names_):
        if decision is not None and not name.startswith(("short", "stock")):
            highs.changeColBounds(column, decision["values"][name], decision["values"][name])
    highs.run()
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        raise RuntimeError(f"{model.name} has no optimum with this decision")
    return float(highs.getInfo().objective_function_value)


def mean_outcome(model: Path, samples: list[Sample], decisions: list[Json]) -> float:
    pairs = zip(samples, decisions, strict=True)
    return statistics.fmean(outcome(model, sample, decision) for sample, decision in pairs)


def newsvendor_demand(sample: Sample) -> statistics.NormalDist:
    return statistics.NormalDist(100 + 60 * float(sample["level"]), 5 + 25 * float(sample["risk"]))


def newsvendor_days(draws: random.Random, count: int) -> list[Sample]:
    days = [{key: f"{draws.random():.4f}" for key in ("level", "risk")} for _ in range(count)]
    for day in days:
        demand = newsvendor_demand(day)
        day["rhs:demand"] = f"{draws.gauss(demand.mean, demand.stdev):.3f}"
    return days


def expected_cost(order: float, demand: statistics.NormalDist) -> float:
    unit, z = statistics.NormalDist(), demand.zscore(order)
    short = demand.stdev * (unit.pdf(z) - z * (1 - unit.cdf(z)))
    return (order - demand.mean + short) + 9 * short


def newsvendor() -> Iterator[Row]:
    draws = random.Random(0)
    history, new = newsvendor_days(draws, 2000), newsvendor_days(draws, 2000)
    with Cluster() as scratch:
        files = scratch.write("news.lp", NEWSVENDOR), scratch.write("h.csv", table_text(history))
        trained, result = train(scratch, *files, "--recourse", "short", "--recourse", "waste")
        orders = [decision["values"]["order"] for decision in decide(scratch, trained, new)]
    demands = [newsvendor_demand(day) for day in new]
    ours = statistics.fmean(map(expected_cost, orders, demands))
    best = statistics.fmean(expected_cost(demand.inv_cdf(0.9), demand) for demand in demands)
    detail = f"{ours:.2f} against {best:.2f}; {chosen_name(result)}"
    unit = "% above the best order's"
    yield Row("A newsvendor's avoidable cost", 100 * (ours / best - 1), unit, detail, "at most", 5)


def production_plan(draws: random.Random) -> str:
    """What plants make is committed. Stock and lost sales follow from the demands."""
    cells = [(product, week) for product in PRODUCTS for week in WEEKS]
    costs = {(plant, product): draws.uniform(4, 8) for plant in PLANTS for product in PRODUCTS}
    hours = {key: draws.uniform(0.8, 1.2) for key in costs}
    terms = [f"{costs[f, p]:.2f} make_{f}_{p}_{w}" for f in PLANTS for p, w in cells]
    terms += [f"0.5 stock_{p}_{w} + 30 short_{p}_{w}" for p, w in cells]
    lines = ["Minimize", "\n + ".join(terms), "Subject To"]
    for f in PLANTS:
        for w in WEEKS:
            used = " + ".join(f"{hours[f, p]:.2f} make_{f}_{p}_{w}" for p in PRODUCTS)
            lines.append(f"hours_{f}_{w}: {used} <= 200")
    for p, w in cells:
        supply = [f"make_{f}_{p}_{w}" for f in PLANTS] + [f"stock_{p}_{w - 1}"] * (w > 0)
        lines.append(f"demand_{p}_{w}: {' + '.join(supply)} + short_{p}_{w} - stock_{p}_{w} = 50")
    return "\n".join([*lines, "End"])


def production_days(draws: random.Random, count: int) -> list[Sample]:
    """Demands follow three features. Their noise is 10% in common, and 20% of their own."""
    slopes = [[draws.gauss(0, 0.2) for _ in range(3)] for _ in PRODUCTS]
    days = []
    for _ in range(count):
        features, shared = [draws.uniform(-1, 1) for _ in range(3)], draws.gauss(0, 0.1)
        day = {f"market_{letter}": f"{x:.3f}" for letter, x in zip("abc", features, strict=True)}
        for p in PRODUCTS:
            for w in WEEKS:
                exponent = math.sumprod(slopes[p], features) + shared + draws.gauss(0, 0.2)
                day[f"rhs:demand_{p}_{w}"] = f"{50 * math.exp(exponent):.1f}"
        days.append(day)
    return days


def production() -> Iterator[Row]:
    draws = random.Random(0)
    days = production_days(draws, PRODUCTION_SAMPLES + TESTED_PLANS)
    new = days[PRODUCTION_SAMPLES:]
    flags = ["--recourse", "short_*", "--recourse", "stock_*"]
    with Cluster() as scratch:
        model = scratch.write("plan.lp", production_plan(draws))
        history = scratch.write("history.csv", table_text(days[:PRODUCTION_SAMPLES]))
        best = statistics.fmean(outcome(model, day, None) for day in new)
        trained, result = train(scratch, model, history, *flags)
        ours = mean_outcome(model, new, decide(scratch, trained, new)) - best
        trained, _ = train(scratch, model, history, *flags, "--method", "mse")
        point = mean_outcome(model, new, decide(scratch, trained, new)) - best
    work = "Regret on a plan of 1,000 variables and 100 demands"
    detail = f"{ours:,.0f} against {point:,.0f}; {chosen_name(result)}"
    yield Row(work, ours / point, "times the point forecast's", detail, "at most", 0.8)


def rows() -> Iterator[Row]:
    data = common.data_folder()
    if data is None:
        print("recourse's real cases are skipped: SOLVENT_DATA_DIR is not set", file=sys.stderr)
    else:
        yield from real_rows(Path(data, "real"))
    yield from newsvendor()
    yield from production()
    yield from risk_rows()
