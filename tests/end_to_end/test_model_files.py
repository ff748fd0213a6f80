"""Model files as tools export them and people type them."""

import csv
import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from readers import (
    FAULTS,
    QUICK,
    has_note,
    refusal,
    refused,
    train,
    weights,
    write,
)

from scripts.programs import solvent, solvent_json

MODELS, EXPORTS = FAULTS / "models", FAULTS / "exports"
LOST = EXPORTS / "sense-lost"
PLAN_HISTORY = EXPORTS / "numbered-names" / "history.csv"


def expected(folder):
    with (folder / "expected.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("case", expected(MODELS), ids=lambda case: case["file"])
def test_a_file_gives_its_optimum_or_is_refused_by_line(case):
    done = solvent("solve", MODELS / case["file"], "--json")
    if done.returncode == 0:
        assert json.loads(done.stdout)["objective"] == pytest.approx(float(case["objective"]))
    else:
        assert (done.returncode, case["or_refused"]) == (2, "yes"), done.stderr
        assert f"{case['file']}: line " in done.stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("rounding-dust.lp", "rounding errors, and are dropped: z in the row of line 5"),
        ("negative-upper.mps", "so they have no lower one: a"),
        ("second-n-row.mps", "rows of type N are left out: report"),
    ],
)
def test_a_choice_among_readings_is_noted(name, words, tmp_path):
    variable = "tent" if name.endswith(".lp") else "a"
    data = write(tmp_path / "t.csv", [f"wind,{variable}", *(f"{i % 3},{i - 5}" for i in range(12))])
    plan = solvent_json("train", "--model", MODELS / name, "--data", data, "--dry-run")
    assert has_note(plan, words)


@pytest.mark.parametrize(
    ("name", "twin", "words"),
    [
        ("python-mip.lp", "clean.lp", "signs oppose"),
        ("docplex.mps", "clean.lp", "signs oppose"),
        ("python-mip.mps", "clean.lp", "does not say whether to maximize"),
        ("bigger-cplex.mps", "bigger-clean.mps", "signs oppose"),
        ("bigger-glpk.mps", "bigger-clean.mps", "does not say whether to maximize"),
    ],
)
def test_a_lost_sense_is_asked_for(name, twin, words, tmp_path):
    data = LOST / ("bigger-history.csv" if name.startswith("bigger") else "history.csv")
    message = refusal(LOST / name, data)
    assert words in message and "--sense maximize" in message
    result = train(LOST / name, data, "--sense", "maximize", "--out", tmp_path)
    assert result["notes"][0] == "the job maximizes its objective"
    assert result["weights_sha256"] == weights(LOST / twin, data)

    # The trained model knows how its exporter writes files.
    def plans(*model):
        decisions = solvent_json("predict", tmp_path, "--data", data, *model)["decisions"]
        return [(decision["objective"], decision["values"]) for decision in decisions]

    assert plans("--model", LOST / name) == plans()


def test_optima_that_are_all_zero_ask_for_the_sense(tmp_path):
    model = write(tmp_path / "m.lp", [(LOST / "clean.lp").read_text().replace("Max", "Min")])
    assert "all zeros" in refusal(model, LOST / "history.csv")
    assert train(model, LOST / "history.csv", "--sense", "min")["notes"][0].startswith(
        "the job min"
    )


def test_a_later_file_of_the_other_sense_is_refused(tmp_path):
    train(LOST / "clean.lp", LOST / "history.csv", "--out", tmp_path)
    predict = ("predict", tmp_path, "--data", LOST / "new.csv", "--model")
    assert "trained on a task that maximizes" in refused(*predict, LOST / "python-mip.lp")
    turned = solvent_json(*predict, LOST / "python-mip.lp", "--sense", "maximize")
    (twin,) = solvent_json(*predict, LOST / "clean.lp")["decisions"]
    assert [(one["objective"], one["values"]) for one in turned["decisions"]] == [
        (twin["objective"], twin["values"])
    ]


@pytest.mark.parametrize("name", ["cplex.lp", "linopy.lp", "linopy.mps"])
def test_names_with_an_exporters_number_are_found(name):
    folder = EXPORTS / "numbered-names"
    result = train(folder / name, PLAN_HISTORY)
    assert result["weights_sha256"] == weights(folder / "clean.lp", PLAN_HISTORY)
    assert not has_note(result, "#")


@pytest.mark.parametrize("name", ["clean.mps", "gurobi.mps", "docplex.lp"])
def test_a_range_with_a_slack_has_its_side_set(name, tmp_path):
    folder = EXPORTS / "range-with-slack"
    train(folder / name, folder / "history.csv", "--out", tmp_path)
    (decision,) = solvent_json("predict", tmp_path, "--data", folder / "new.csv")["decisions"]
    assert len(decision["values"]) == 6
    assert sum(value for key, value in decision["values"].items() if "make" in key) == 5


def test_the_price_of_a_variable_that_the_exporter_dropped_is_not_learned_from():
    folder = EXPORTS / "fixed-variable"
    files = (folder / "fixed.lp", folder / "history.csv")
    assert "'make[table,w2]' is named like the cost" in refusal(*files)
    assert has_note(train(*files, "--id", "make[table,w2]"), "3 costs and 2 features")


def test_a_folder_or_one_flag_gives_several_models(tmp_path):
    days = tmp_path / "days"
    days.mkdir()
    text = (LOST / "clean.lp").read_text()
    write(days / "a.lp", [text])
    (days / "b.lp.gz").write_bytes(gzip.compress(text.replace("<= 9", "<= 5").encode()))
    write(days / "notes.txt", ["not a model"])
    header, *rows = (LOST / "history.csv").read_text().splitlines()
    lines = [f"{header},model", *(f"{row},{'ab'[i % 2]}" for i, row in enumerate(rows))]
    data = write(tmp_path / "history.csv", lines)
    a, b = days / "a.lp", days / "b.lp.gz"
    job = write(tmp_path / "job.txtpb", ['cost_prediction { models { files { path: "days" } } }'])

    repeated = weights(a, data, "--model", b, "--out", tmp_path / "out")
    for models in (["--model", days], ["--model", a, b], [job], ["--model", a, b, job]):
        assert solvent_json("train", *QUICK, *models, "--data", data)["weights_sha256"] == repeated
    for order in (["--model", days, tmp_path / "out"], [tmp_path / "out", "--model", a, b]):
        assert len(solvent_json("predict", *order, "--data", data)["decisions"]) == len(rows)
    assert "holds no .lp or .mps file" in refusal(tmp_path / "out", data)


def test_a_file_name_need_not_be_utf8(tmp_path):
    model = shutil.copy(LOST / "clean.lp", tmp_path / os.fsdecode(b"pl\xe4n.lp"))
    data = shutil.copy(LOST / "history.csv", tmp_path / os.fsdecode(b"h\xe4st.csv"))
    result = train(model, data, "--out", tmp_path / os.fsdecode(b"\xe4"))
    assert has_note(result, r"h\xe4st.csv: wide table")
    assert r"n\xf6ne.lp" in refused("solve", tmp_path / os.fsdecode(b"n\xf6ne.lp"))


@pytest.mark.parametrize(
    "tool", ["pulp", "pyomo", "linopy", "mip", "ortools", "pyscipopt", "highspy"]
)
def test_each_tools_exports_train_to_the_same_weights(tool, tmp_path):
    if "SOLVENT_EXPORTERS_PYTHON" not in os.environ:
        pytest.skip("SOLVENT_EXPORTERS_PYTHON is not set; ./run test sets it")
    script = Path(__file__).parent / "exporters" / "export.py"
    command = [os.environ["SOLVENT_EXPORTERS_PYTHON"], script, tool, tmp_path / "plan"]
    subprocess.run(command, check=True, capture_output=True)
    files = sorted(tmp_path.iterdir())
    assert len(files) == 2
    twin = weights(EXPORTS / "numbered-names" / "clean.lp", PLAN_HISTORY)
    for file in files:
        flags = []
        if tool == "mip":
            assert "--sense" in refusal(file, PLAN_HISTORY)
            flags = ["--sense", "maximize"]
        assert weights(file, PLAN_HISTORY, *flags) == twin, file.name
