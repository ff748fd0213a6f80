"""What a result says, in the terminal, in the report, over RPC and in Python."""

import html
import json
import pickle
import re

import pandas as pd
import pytest
import test_recourse as ordering
import trading
from helpers import ended, submit, until
from python_client import QUICK, frame_of, history

from scripts import programs

SENTENCE = (
    r"\b\w[\w ]+ (is|are) better than [\w ]+ by [\d.]+ per decision, "
    r"which is (within|beyond) the noise \(±[\d.]+\)\."
)


def backtest(cluster, *flags):
    """Returns the result, and then the words of the terminal and of the report."""
    out = cluster.folder / "out"
    printed = programs.solvent("backtest", *flags, "--folds", 2, "--epochs", 2, "--out", out).stdout
    page = html.unescape(re.sub(r"<[^>]*>", " ", (out / "report.html").read_text()))
    result = json.loads((out / "result.json").read_text())
    return result, [" ".join(text.split()) for text in (printed, page)]


def test_a_backtest_says_what_each_period_chose_and_whether_that_helped(cluster):
    result, texts = backtest(cluster, *trading.job_flags(cluster))
    folds = result["folds"]
    gain = sum(fold["decision_focus"]["absolute_gain"] * fold["test_samples"] for fold in folds)
    assert gain != 0
    assert result["decision_focus"]["absolute_gain"] == pytest.approx(gain / 100)
    assert re.fullmatch(SENTENCE, result["verdict"]["verdict"])
    for text in texts:
        assert result["verdict"]["verdict"] in text
        assert result["decision_focus"]["verdict"] in text
        assert "gain from training for decisions" in text
        for fold in folds:
            (chosen,) = (one["name"] for one in fold["candidates"] if one["chosen"])
            assert f"{fold['first_sample']} to {fold['last_sample']} {chosen} " in text


def test_a_backtest_of_uncertain_entries_scores_the_point_forecast(cluster):
    flags = [*ordering.files(cluster, ordering.days(200)), *ordering.FLAGS]
    result, texts = backtest(cluster, *flags)
    (against,) = (one for one in result["comparisons"] if one["reference"] == "the point forecast")
    point = result["baselines"]["point_forecast"]
    assert against["absolute_gain"] > 0
    assert point["absolute_regret"] - result["absolute_regret"] == pytest.approx(
        against["absolute_gain"]
    )
    for text in texts:
        assert f"point forecast {point['mean_objective']:.6g} " in text
        assert "Allowing for uncertainty helped." in text
        assert "decision-focused" not in text.lower()
    plan = programs.solvent("train", *flags, "--dry-run").stdout
    assert not re.search(r"[1-9]\d* costs", plan)


def test_a_resumed_job_counts_the_solves_of_its_earlier_start(cluster):
    job = {
        "models": {
            "files": [{"name": "trade.lp", "text": trading.program()}],
            "cost_map": {"name": "map.csv", "text": trading.COST_MAP},
        },
        "table": {"name": "history.csv", "text": trading.table(trading.days(400))},
        "training": {"epochs": 3},
    }
    spec = {"cost_prediction": job}
    trainer = cluster.trainer([], "--stored-optima-mb", 0)
    job_id = submit(trainer, spec)
    until((cluster.state / "jobs" / job_id / "candidates").exists, pause=0.002)
    trainer.kill()
    assert not (cluster.state / "jobs" / job_id / "model.pb").exists()
    trainer = cluster.trainer([], "--stored-optima-mb", 0)
    resumed = ended(trainer, job_id)["result"]
    whole = ended(trainer, submit(trainer, spec))["result"]
    # A resumed loop may solve some of its optima again.
    assert 1 <= int(resumed["solves"]["solved"]) / int(whole["solves"]["solved"]) < 1.2


def test_a_plan_and_an_evaluation_print_as_text(solvent, client, knapsack):
    table = frame_of(*history(240))
    plan = client.dry_run(knapsack(), table[:200])
    assert "samples   160 training, 20 validation and 20 test, with 6 costs\n" in repr(plan)
    assert plan.data.training_samples == 160
    scored = client.train(knapsack(), table[:200], **QUICK).evaluate(table[200:])
    assert str(scored).startswith("40 samples\n")
    assert scored.verdict.verdict in str(scored)
    assert solvent.scores(scored).loc["model", "mean_regret"] == scored.regrets.absolute_regret
    copy = pickle.loads(pickle.dumps(scored))
    assert (copy, str(copy)) == (scored.message, str(scored))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_time": -1}, "max_time is -1"),
        ({"gap": -1}, ": gap is -1"),
        ({"time_limit": -1}, "time_limit is -1"),
        ({"max_time": "soon"}, "max_time cannot be 'soon'"),
        ({"sense": "up"}, "sense cannot be 'up'; give 'minimize', 'maximize'"),
        ({"uncertain": "rhs:nothing"}, "`uncertain`"),
    ],
)
def test_python_is_refused_in_its_own_words(solvent, client, knapsack, options, words):
    with pytest.raises(solvent.BadInput, match=words):
        client.dry_run(knapsack(), frame_of(*history()), **options)


def test_a_frame_has_rows_from_zero_and_a_file_has_lines(solvent, client, knapsack, tmp_path):
    table = frame_of(*history()).assign(id="two\nlines")
    table.loc[7, "x2"] = None
    for data in (table, table.to_dict("list"), pytest.importorskip("pyarrow").table(table)):
        with pytest.raises(solvent.BadInput, match=r"^data: row 7, column 'x2'"):
            client.dry_run(knapsack(), data)
    table.drop(columns="id").to_csv(tmp_path / "days.csv", index=False)
    with pytest.raises(solvent.BadInput, match=r"days\.csv: line 9, column 'x2'"):
        client.dry_run(knapsack(), tmp_path / "days.csv")


def test_a_cost_map_is_read_as_a_job_reads_it(solvent, client, tmp_path):
    names = ["sell[2026-03-01]", "sell[2026-03-02]"]
    both = solvent.Program([[1, 1]], row_upper=1, maximize=True, variable_names=names)
    first = solvent.Program([[1]], row_upper=1, maximize=True, variable_names=names[:1])
    path = tmp_path / "map.csv"
    path.write_text("variable;cost;multiplier\nSell_1.3.2026;a;0,5\nSell_2.3.2026;b;1,5\n")
    options = {"cost_map": path, "cost_names": ["b", "a"]}
    scores = solvent.regret(client, [both, first], [[1, 9]] * 2, [[4, 2]] * 2, **options)
    assert (list(scores.optima), list(scores.values)) == ([6, 1], [5, 0])
    with pytest.raises(solvent.BadInput, match=r"line 3.*no variable 'Sell_2\.3\.2026'"):
        solvent.regret(client, first, [[1, 9]], [[4, 2]], **options)
    with pytest.raises(solvent.BadInput, match="has the cost 'a', and cost_names does not"):
        solvent.regret(client, both, [[1]], [[4]], **options | {"cost_names": ["b"]})
    truth = pd.DataFrame({"SELL 2026-03-02": [3], "SELL 2026-03-01": [2]})
    assert solvent.regret(client, both, [[0, 1]], truth).mean == 1
