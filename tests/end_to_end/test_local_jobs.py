"""A job with no --trainer and no --state loses nothing, and leaves no copy of its files."""

import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import trading
from helpers import until

from scripts.programs import SOLVENT, solvent_json

QUICK = ["--recipe", "linear", "--epochs", 2]
LONG = ["--recipe", "linear", "--method", "spo", "--epochs", 2500, "--threads", 1]


class User:
    """Has a home folder and a temporary folder of their own."""

    def __init__(self, folder):
        self.folder = folder
        self.variables = {"HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp")}
        for path in self.variables.values():
            Path(path).mkdir()
        self.state = folder / "home/.local/state/solvent"

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [SOLVENT, *map(str, arguments)]
        return subprocess.Popen(command, text=True, cwd=self.folder, env=self.variables, **pipes)

    def run(self, *arguments):
        command = self.start(*arguments)
        output, errors = command.communicate(timeout=600)
        assert command.returncode == 0, errors
        return output, errors

    def start_until_checkpoint(self, *arguments):
        command = self.start(*arguments)
        job_id = next(line for line in command.stderr if line.startswith("job ")).split()[1]
        until(lambda: list(self.state.glob(f"unfinished/*/jobs/{job_id}/checkpoint-*")))
        return command, job_id

    def copies(self):
        return [*self.state.glob("*/*/uploads/*"), *(self.folder / "tmp").iterdir()]


@pytest.fixture
def user(cluster):
    return User(cluster.folder)


@pytest.fixture(scope="module")
def undisturbed():
    return {}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_the_same_command_goes_on(user, cluster, undisturbed, stop):
    flags = ["train", *trading.job_flags(cluster), *LONG]
    command, job_id = user.start_until_checkpoint(*flags, "--out", "run")
    command.send_signal(stop)
    errors = command.communicate(timeout=60)[1]
    assert command.returncode != 0
    assert ("the same command goes on" in errors) == (stop == signal.SIGINT)
    assert not list((user.folder / "tmp").iterdir())

    errors = user.run(*flags, "--out", "run")[1]
    assert "going on from the checkpoints" in errors
    result = json.loads((user.folder / "run/result.json").read_text())
    if not undisturbed:
        undisturbed.update(solvent_json(*flags))
    assert (result["job_id"], result["weights_sha256"]) == (job_id, undisturbed["weights_sha256"])
    assert user.copies() == []


def test_changed_files_start_afresh(user, cluster):
    flags = ["train", *trading.job_flags(cluster), *LONG, "--json"]
    command, job_id = user.start_until_checkpoint(*flags)
    command.kill()
    command.communicate()
    # A refused file costs the stopped job nothing.
    cluster.write("history.csv", "nothing")
    refused = user.start(*flags)
    refused.communicate()
    assert refused.returncode == 2
    assert list(user.state.glob(f"unfinished/*/jobs/{job_id}/checkpoint-*"))

    cluster.write("history.csv", trading.table(trading.days(20)))
    output, errors = user.run(*flags)
    assert json.loads(output)["job_id"] != job_id
    assert "starts afresh" in errors
    assert user.copies() == []


def test_equal_commands_run_side_by_side(user, cluster):
    flags = ["train", *trading.job_flags(cluster), *LONG]
    first, first_id = user.start_until_checkpoint(*flags)
    first.send_signal(signal.SIGSTOP)
    try:
        second, second_id = user.start_until_checkpoint(*flags)
        second.kill()
        second.communicate()
    finally:
        first.kill()
        first.communicate()
    assert first_id != second_id


def test_a_model_with_no_out_is_kept(user, cluster):
    errors = user.run("train", *trading.job_flags(cluster), *QUICK)[1]
    folder = re.search("the model is in (.*)", errors)[1]
    assert "OPTIMAL" in user.run("predict", folder, "--data", "history.csv")[0]
    assert user.copies() == []


def test_a_model_survives_an_out_that_fails_at_the_end(user, cluster):
    command, _ = user.start_until_checkpoint(
        "train", *trading.job_flags(cluster), *LONG, "--out", "run"
    )
    shutil.rmtree(user.folder / "run")
    cluster.write("run", "a file in the folder's place")
    output, errors = command.communicate(timeout=600)
    assert (command.returncode, "mean objective" in output) == (1, True)
    folder = re.search("--out: cannot create run.*; the model is in (.*)", errors)[1]
    assert "OPTIMAL" in user.run("predict", folder, "--data", "history.csv")[0]


def test_what_a_killed_prediction_leaves_goes_with_the_next_command(user, cluster):
    user.run("train", *trading.job_flags(cluster), *QUICK, "--out", "run")
    cluster.write("many.csv", trading.table(trading.days(5000)))
    # Nobody reads its output, so it cannot end by itself.
    command = user.start("predict", "run", "--data", "many.csv")
    until(user.copies)
    command.kill()
    command.communicate()
    assert not list((user.folder / "tmp").iterdir())
    user.run("solve", "trade.lp")
    assert user.copies() == []


def test_a_home_that_cannot_be_written_still_keeps_the_model(user, cluster):
    user.variables["HOME"] = str(cluster.write("not-a-folder", ""))
    errors = user.run("train", *trading.job_flags(cluster), *QUICK)[1]
    assert "a stopped job cannot go on" in errors
    assert (user.folder / re.search("the model is in (.*)", errors)[1] / "model.pb").exists()
    assert user.copies() == []


def test_out_moves_an_earlier_model_aside(user, cluster):
    run, flags = user.folder / "run", [*trading.job_flags(cluster), *QUICK]
    contents = []
    for seed in range(3):
        errors = user.run("train", *flags, "--seed", seed, "--out", "run")[1]
        assert (f"the earlier model is now in run/earlier/{seed}" in errors) == (seed > 0)
        contents.append({path.name: path.read_bytes() for path in run.glob("*.*")})
    assert contents[0].keys() == {"model.pb", "report.html", "result.json", "tested.csv"}
    for number in (1, 2):
        aside = run / "earlier" / str(number)
        assert {path.name: path.read_bytes() for path in aside.iterdir()} == contents[number - 1]
    assert {path.name for path in run.iterdir()} == {*contents[0], "earlier"}
