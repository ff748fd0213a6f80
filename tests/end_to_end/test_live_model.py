"""A live model says when it is stale, is trained again, and can be rolled back."""

import concurrent.futures
import json
import re
import shutil
import subprocess

import pandas as pd
import pytest
import shop
import trading
from helpers import ended, start_solvent, until
from shop import ITEMS, data, prices

from scripts.programs import BUILD, ROOT, Cluster, solvent_json
from scripts.programs import solvent as run

HISTORY = prices(300)
GUIDE = (ROOT / "docs/guides/every-morning.md").read_text()


@pytest.fixture(scope="module")
def trained():
    with Cluster() as cluster:
        yield shop.train(cluster, shop.PICK, HISTORY, "--no-test", "--epochs", 2, "--seed", 7)


@pytest.fixture
def live(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "live")


def grown(*later):
    return pd.concat([HISTORY, *later], ignore_index=True)


def scaled(table, factor, columns=ITEMS):
    return table.assign(**{name: factor * table[name] for name in columns})


def weights(folder):
    return json.loads((folder / "result.json").read_text())["weights_sha256"]


def moved(changes):
    return [one["name"] for one in changes if one["moved"]]


def test_new_days_like_the_old_ones_leave_it_fresh(trained, cluster):
    flags = ["evaluate", trained, *data(cluster, grown(prices(45, 300)))]
    result = solvent_json(*flags)
    found = result["staleness"]
    assert (result["stale"], found["samples"], moved(found["measures"])) == (False, 45, [])
    measures = {one["name"]: one for one in found["measures"]}
    assert list(measures) == ["bias", "error", "coverage", "level", "regret"]
    # The noise is normal, with a deviation of 2.
    assert [measures["error"][when] for when in ("before", "now")] == pytest.approx(
        [1.6] * 2, rel=0.2
    )
    assert measures["regret"]["now"] == pytest.approx(result["absolute_regret"])
    assert found["realized_objective"] == pytest.approx(result["mean_objective"])
    decisions = solvent_json("predict", trained, *data(cluster, prices(45, 300), "days.csv"))[
        "decisions"
    ]
    expected = sum(one["expected_objective"] for one in decisions) / 45
    assert found["expected_objective"] == pytest.approx(expected)
    assert "The model is not stale" in run(*flags).stdout


@pytest.mark.parametrize(
    ("days", "measure", "series", "features"),
    [
        (scaled(prices(45, 300), 0.5), "bias", ITEMS, []),
        (prices(45, 300, wind_effect=-1), "regret", ITEMS, []),
        (scaled(prices(45, 300), 0.8, ["item_2"]), "error", ["item_2"], []),
        (scaled(prices(45, 300), 0.5, ["wind"]), "error", ITEMS, ["wind"]),
        (pd.concat([prices(900, 300), scaled(prices(45, 1200), 0.95)]), "bias", ITEMS, []),
    ],
    ids=["halved", "reversed", "one series", "a feed", "lately"],
)
def test_a_change_makes_it_stale_and_is_named(trained, cluster, days, measure, series, features):
    result = solvent_json("evaluate", trained, *data(cluster, days))
    found = result["staleness"]
    assert result["stale"] is True and measure in moved(found["measures"])
    assert {*moved(found["moved_series"])} <= {*series} and found["moved_series"]
    assert moved(found["moved_features"]) == features


def test_too_few_samples_or_no_record_say_nothing(trained, cluster, client, solvent):
    halved = scaled(prices(45, 300), 0.5)
    assert solvent_json("evaluate", trained, *data(cluster, halved[:7]))["stale"] is None
    (released,) = ROOT.glob("tests/fixtures/state-1-auto/state/jobs/*/model.pb")
    result = solvent_json("evaluate", released, *data(cluster, pd.DataFrame(trading.days(45, 1))))
    assert result["stale"] is None and "no held-out errors" in result["staleness"]["summary"]

    model = client.load(trained)
    assert (model.evaluate(halved[:7]).stale, model.evaluate(prices(45, 300)).stale) == (
        None,
        False,
    )
    with pytest.warns(solvent.SolventWarning, match="The model is stale"):
        result = model.evaluate(halved)
    assert result.stale is True and "forecasts are too high" in repr(result)


@pytest.mark.parametrize("recipe", ["auto", "linear"])
def test_the_report_sets_the_test_against_the_held_out_samples(cluster, recipe):
    history = grown(scaled(prices(40, 300), 0.5)).assign(split=["train"] * 300 + ["test"] * 40)
    folder = shop.train(cluster, shop.PICK, history, "--recipe", recipe, "--epochs", 2)
    assert "The model is stale" in (folder / "report.html").read_text()
    assert solvent_json("evaluate", folder, *data(cluster, prices(45, 400)))["stale"] is False


def test_a_revised_row_is_not_new(trained, cluster):
    revised = scaled(grown(prices(5, 300)), 1.01, [*ITEMS, "wind"])
    revised["date"] = pd.to_datetime(revised["date"]).dt.strftime("%Y/%m/%d")
    result = solvent_json("evaluate", trained, *data(cluster, revised[::-1]))
    assert (result["samples"], result["trained_on"]["samples"]) == (5, 300)


def test_without_a_time_ids_that_start_again_are_new(cluster):
    old, new = (prices(60, seed=seed).drop(columns="date").assign(id=range(60)) for seed in (0, 1))
    folder = shop.train(cluster, shop.PICK, old, *shop.AVERAGE_ALONE)
    assert solvent_json("evaluate", folder, *data(cluster, scaled(old, 1.01)))["samples"] == 0
    assert solvent_json("evaluate", folder, *data(cluster, new))["samples"] == 60


def test_a_week_is_learned_with_the_stored_settings_and_can_be_rolled_back(live, cluster):
    first, flags = (live / "model.pb").read_bytes(), data(cluster, grown(prices(7, 300)))
    result = solvent_json("retrain", live, *flags)
    outcome = result["retraining"]
    assert (outcome["replaced"], outcome["new_samples"], outcome["chose_again"]) == (True, 7, False)
    assert (outcome["compared_samples"], result["spec"]["seed"]) == (0, 7)
    assert result["solves"]["solved"] == 0
    assert weights(live) == result["weights_sha256"] != weights(live / "earlier/1")
    assert outcome["summary"] in (live / "report.html").read_text().replace("&#39;", "'")
    assert solvent_json("evaluate", live, *flags)["samples"] == 0
    assert "None has changed" in run("retrain", live, *flags).stdout

    second = (live / "model.pb").read_bytes()
    solvent_json("retrain", live, *data(cluster, grown(prices(7, 300), prices(7, 307))))
    for model in (second, first):
        assert run("rollback", live).returncode == 0
        assert (live / "model.pb").read_bytes() == model
    assert (live / "rolled-back/2/model.pb").read_bytes() == second
    done = run("rollback", live)
    assert done.returncode == 2 and "no earlier model" in done.stderr


def test_a_stale_model_is_replaced_by_one_that_has_learned_the_change(live, cluster):
    history = grown(prices(200, 300, wind_effect=-1))
    result = solvent_json("retrain", live, *data(cluster, history))
    outcome = result["retraining"]
    assert result["stale"] and outcome["replaced"] and outcome["chose_again"]
    assert outcome["comparison"]["absolute_gain_interval"]["low"] > 0
    later = data(cluster, prices(45, 500, wind_effect=-1))
    new, old = (solvent_json("evaluate", one, *later) for one in (live, live / "earlier/1"))
    assert new["absolute_regret"] < old["absolute_regret"] / 2


def test_a_model_that_is_clearly_worse_does_not_go_live(live, cluster):
    """The old rows' prices have come apart from their features."""
    spoiled = HISTORY.assign(**{item: HISTORY[item].to_numpy()[::-1] for item in ITEMS})
    before = {path.name: path.read_bytes() for path in live.iterdir()}
    flags = data(cluster, pd.concat([spoiled, prices(60, 300)]))
    outcome = solvent_json("retrain", live, *flags)["retraining"]
    assert (outcome["replaced"], outcome["compared_samples"]) == (False, 30)
    assert {path.name: path.read_bytes() for path in live.iterdir()} == before


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (prices(7, 300), "give the whole history"),
        (grown(scaled(prices(7, 300), 1000)), "another unit"),
    ],
)
def test_a_table_that_is_no_history_of_the_models_is_refused(live, cluster, table, message):
    done = run("retrain", live, *data(cluster, table))
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        (shop.demands(230), []),
        (shop.demands(230), ["--service", "short_*=0.9"]),
        (shop.demands(230), ["--recipe", "linear", "--method", "mse"]),
        (shop.by_store(shop.demands(230)), ["--bind", "demand=rhs:demand_{store}", "--lags", 1]),
    ],
    ids=["scenarios", "a service level", "a network", "bound, with lags"],
)
def test_other_kinds_of_model_are_trained_again(cluster, table, flags):
    first = table[table["date"] < shop.dates(1, 200)[0]]
    folder = shop.train(cluster, shop.bakery("ab"), first, *shop.UNCERTAIN, "--no-test", *flags)
    whole = data(cluster, table)
    before = solvent_json("evaluate", folder, *whole)
    outcome = solvent_json("retrain", folder, *whole)["retraining"]
    assert (outcome["replaced"], outcome["compared_samples"], outcome["chose_again"]) == (
        True,
        15,
        False,
    )
    after = solvent_json("evaluate", folder, *whole)
    assert (after["samples"], after["uncertainty"]) == (0, before["uncertainty"])
    assert after["trained_on"]["absolute_regret"] < 1.2 * before["trained_on"]["absolute_regret"]


def test_a_new_store_is_learned(cluster):
    flags = [*shop.UNCERTAIN, "--bind", "demand=rhs:demand_{store}", "--no-test"]
    old, new = shop.demands(200), shop.demands(120, 200, "abc")
    folder = shop.train(cluster, shop.bakery("ab"), shop.by_store(old), *flags)
    new["rhs:demand_c"] += 60
    whole = data(cluster, pd.concat(map(shop.by_store, (old, new))))
    larger = ["--model", cluster.write("larger.lp", shop.bakery("abc"))]
    assert solvent_json("retrain", folder, *whole, *larger)["retraining"]["replaced"]
    day = data(cluster, shop.by_store(shop.demands(1, 320, "abc")))
    (decision,) = solvent_json("predict", folder, *day)["decisions"]
    assert decision["values"]["bake_c"] > decision["values"]["bake_a"] + 40


def test_a_cost_map_and_a_kept_fee_need_no_files(cluster):
    rows, folder = trading.days(210), cluster.folder / "live"
    flags = trading.job_flags(cluster, rows[:200], trading.program(trading.FEE_ON_SALES))
    solvent_json(
        "train", *flags, "--known-costs", "keep", "--no-test", "--epochs", 1, "--out", folder
    )
    whole = data(cluster, pd.DataFrame(rows))
    assert solvent_json("retrain", folder, *whole)["retraining"]["replaced"]
    optimum = solvent_json("evaluate", folder, *whole)["trained_on"]["mean_optimum"]
    assert optimum == pytest.approx(sum(map(trading.best, rows)) / 210)


def test_a_released_model_is_trained_again(cluster):
    (released,) = ROOT.glob("tests/fixtures/state-1-auto/state/jobs/*/model.pb")
    shutil.copy(released, cluster.folder)
    whole, later = (pd.DataFrame(trading.days(count, seed)) for count, seed in ((210, 0), (45, 1)))
    before = solvent_json("evaluate", cluster.folder, *data(cluster, later))
    assert solvent_json("retrain", cluster.folder, *data(cluster, whole))["retraining"]["replaced"]
    after = solvent_json("evaluate", cluster.folder, *data(cluster, later))
    assert (before["stale"], after["stale"]) == (None, False)
    assert after["mean_optimum"] == pytest.approx(before["mean_optimum"])


def test_predict_sees_the_old_model_or_the_new(live, cluster, client, shared_trainer):
    day = prices(1, 400).drop(columns=ITEMS)
    history = data(cluster, grown(prices(7, 300)))
    through = ["--trainer", shared_trainer.address]

    def swap():
        for _ in range(3):
            solvent_json("retrain", live, *history, *through)
            solvent_json("rollback", live, *through)
            client.retrain(live, history[1], progress=False)
            client.rollback(live)

    seen = set()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        swapping = pool.submit(swap)
        while not swapping.done():
            seen.add(client.load(live).predict(day)[0].expected_objective)
        swapping.result()
    models = (live, live / "rolled-back/1", live / "rolled-back/2")
    assert seen <= {client.load(one).predict(day)[0].expected_objective for one in models}


def test_python_trains_again_as_the_command_does(live, trained, cluster, client, solvent):
    history = grown(prices(30, 300))
    model = client.retrain(client.load(trained), history, progress=False)
    assert model.result.retraining.replaced and "30 of the 330 samples are new" in model.verdict
    assert (
        model.result.weights_sha256
        == solvent_json("retrain", live, *data(cluster, history))["weights_sha256"]
    )
    assert client.rollback(live).result.weights_sha256 == weights(trained)
    client.retrain(live, history, progress=False)
    assert (weights(live), weights(live / "earlier/1")) == (
        model.result.weights_sha256,
        weights(trained),
    )
    with pytest.raises(solvent.BadInput, match="no earlier model"):
        client.rollback(trained)


def test_it_resumes_after_a_kill(live, trained, cluster, tmp_path):
    flags = data(cluster, grown(prices(400, 300)))
    whole = solvent_json("retrain", shutil.copytree(trained, tmp_path / "other"), *flags)
    with start_solvent("retrain", live, *flags, "--state", cluster.state) as process:
        job = process.stderr.readline().split()[1]
        until(lambda: list(cluster.state.glob("jobs/*/folds/trial/candidates/*")), pause=0.005)
        process.kill()
    assert weights(live) == weights(trained)
    assert ended(cluster.trainer([]), job)["result"]["weights_sha256"] == whole["weights_sha256"]


def shell(script, folder, **variables):
    variables = {"PATH": f"{BUILD / 'bin'}:/usr/bin:/bin", "HOME": folder.parent, **variables}
    return subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=variables, capture_output=True, text=True
    )


def test_the_guide(tmp_path):
    for name in ("tutorial", "morning"):
        shutil.copytree(ROOT / "examples" / name, tmp_path / name)
    folder = tmp_path / "tutorial"
    (commands,) = re.findall(r"```sh\n(.*?)```", GUIDE, re.S)
    done = shell(commands, folder)
    assert done.returncode == 0, done.stderr
    assert len(pd.read_csv(folder / "history.csv")) == 365 + 31
    assert json.loads((folder / "evaluation.json").read_text())["samples"] == 31
    (decisions,) = folder.glob("decisions/*.csv")
    assert set(pd.read_csv(decisions)["status"]) == {"OPTIMAL"}
    assert (folder / "live/rolled-back/1/model.pb").exists()


def lay_out(live, outcomes, tomorrow):
    folder = live.parent / "plans"
    folder.mkdir()
    shutil.move(live, folder)
    for name, table in (("history", HISTORY), ("outcomes", outcomes), ("tomorrow", tomorrow)):
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


def test_the_cron_line_retrains_a_stale_model_once_and_reports_a_refusal(live):
    folder = lay_out(
        live, scaled(prices(45, 300), 0.5), prices(1, 345).assign(**{"rhs:take": None})
    )
    shutil.copy(ROOT / "examples/morning/morning.sh", folder)
    (line,) = re.findall(r"```cron\n(?:\S+ ){5}(.*?)\n```", GUIDE)
    for _ in range(2):
        assert shell(line, folder).returncode == 3
        assert [path.name for path in folder.glob("live/earlier/*")] == ["1"]
    assert len(pd.read_csv(folder / "history.csv")) == 345
    assert "The model is stale" in (folder / "morning.log").read_text()


def test_the_cronjobs_command_works_through_a_trainer_with_a_token(live, cluster):
    manifest = (ROOT / "examples/morning/cronjob.yaml").read_text()
    command = re.search(r"command: \[(.*)\]", manifest)[1].replace(",", "")
    token = cluster.write("token", "a-token-for-this-test")
    trainer = cluster.trainer([], "--token-file", token)
    places = {"solvent-trainer:50051": trainer.address, "/etc/solvent/token/token": token}
    pairs = re.findall(r'name: (SOLVENT_\w+), value: "?([^"}]+)', manifest)
    folder = lay_out(live, scaled(prices(45, 300), 0.5), prices(1, 345))
    command = command.replace("/opt/solvent/share/solvent", str(ROOT))
    done = shell(command, folder, **{name: places[value] for name, value in pairs})
    assert done.returncode == 0, done.stderr
    assert list(cluster.state.glob("jobs/*/model.pb")) and (folder / "live/earlier/1").exists()
