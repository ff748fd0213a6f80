"""A client that is given no trainer starts its own, which nobody else reaches or has to stop."""

import os
import signal
import stat
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from helpers import until
from python_client import run, user_variables

PREAMBLE = """
import os, signal, sys, time
# A test that runs in the background of a shell inherits an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
import numpy as np, solvent
draws = np.random.default_rng(0)
features = draws.normal(size=(200, 3))
data = solvent.Arrays(features, 8 + features @ draws.normal(size=(3, 6)))
task = solvent.Program([[3, 5, 7, 4, 6, 2]], row_upper=12, upper=1, integer=True, maximize=True)
LONG = {"recipe": "linear", "method": "spo", "epochs": 1500}
"""


class User:
    def __init__(self, site, folder):
        # This path is too long for a socket, and is no valid part of a URL.
        self.folder = folder / ("100% of a long name " * 6)
        self.folder.mkdir()
        self.variables = user_variables(site, self.folder)
        self.state = self.folder / "home/.local/state/solvent"
        self.started = []

    def run(self, script, **variables):
        command = [sys.executable, "-c", PREAMBLE + textwrap.dedent(script)]
        return run(*command, cwd=self.folder, env=self.variables | variables)

    def start(self, script):
        command = [sys.executable, "-u", "-c", PREAMBLE + textwrap.dedent(script)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = {"cwd": self.folder, "env": self.variables, "start_new_session": True}
        self.started.append(subprocess.Popen(command, text=True, **pipes, **options))
        return self.started[-1]


@pytest.fixture
def user(site, tmp_path):
    made = User(site, tmp_path)
    yield made
    for process in made.started:
        with process:
            process.kill()


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_it_ends_with_its_interpreter_and_the_same_script_goes_on(user, stop):
    # The forked child keeps all of its parent's descriptors open, until the test closes its input.
    python = user.start("""
        client = solvent.Client(threads=1)
        if os.fork() == 0:
            os.setsid()
            os.read(0, 1)
            os._exit(0)
        print(client.connection.private_trainer.process.pid)
        client.train(task, data, **LONG, progress=lambda j: print(j.id, j.progress.steps_done))
    """)
    trainer = int(python.stdout.readline())
    job_id = next(words[0] for words in map(str.split, python.stdout) if int(words[1]) > 0)
    os.killpg(python.pid, stop)
    until(lambda: has_ended(trainer), seconds=60)
    assert not list((user.folder / "tmp").iterdir())
    assert list(user.state.glob(f"unfinished/*/jobs/{job_id}/checkpoint-*"))

    resumed = user.run("print(solvent.Client().train(task, data, **LONG).job_id)")
    assert resumed == f"{job_id}\n"
    assert (user.state / "models" / job_id / "result.json").exists()
    assert not list(user.state.glob("unfinished/*"))


def test_it_listens_only_in_a_folder_that_others_cannot_enter(user):
    python = user.start("""
        os.umask(0)
        client = solvent.Client()
        print(client.connection.private_trainer.process.pid, client.solve(task).statuses[0])
        input()
    """)
    trainer, status = python.stdout.readline().split()
    assert status == "OPTIMAL"
    (socket,) = (user.folder / "tmp").glob("*/socket")
    assert socket.is_socket()
    assert [stat.S_IMODE(folder.stat().st_mode) for folder in (socket.parent, user.state)] == [
        0o700
    ] * 2
    held = {os.readlink(link) for link in Path(f"/proc/{trainer}/fd").iterdir()}
    tables = [path for path in Path("/proc/net").glob("tcp*") if path.name in ("tcp", "tcp6")]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    assert not held & {f"socket:[{row[9]}]" for row in rows}


def test_a_saved_model_leaves_no_copy_and_the_others_are_kept(user):
    kept = user.run("""
        with solvent.Client() as client:
            saved, unsaved = (client.train(task, data, recipe="linear", epochs=1) for _ in range(2))
            saved.save("run")
        assert saved.job_id != unsaved.job_id and "<table" in unsaved.report
        print(unsaved.job_id)
        again = solvent.Client().load("run")
        assert again.result == saved.result and again.predict(features[0])[0].status == "OPTIMAL"
    """)
    assert [folder.name for folder in user.state.glob("models/*")] == [kept.strip()]
    assert not list(user.state.glob("*/*/uploads/*"))


def test_one_variable_moves_a_script_to_a_cluster(user, cluster):
    script = """
        model = solvent.Client(threads=1).train(task, data, recipe="linear", epochs=5)
        print(model.job_id, model.result.weights_sha256)
    """
    trainer = cluster.trainer([cluster.worker().address])
    job_id, weights = user.run(script, SOLVENT_TRAINER=trainer.address).split()
    assert (cluster.state / "jobs" / job_id / "model.pb").exists()
    assert not user.state.exists()
    assert user.run(script).split()[1] == weights


def test_a_trainer_that_is_missing_refuses_or_dies_is_named(user):
    script = """
        try:
            client = solvent.Client(threads=int(os.environ["THREADS"]))
            client.solve(task)
            client.connection.private_trainer.process.kill()
            client.connection.private_trainer.process.wait()
            client.solve(task)
        except solvent.SolventError as error:
            print(error)
    """
    assert "Install the conda package" in user.run(script, THREADS="1", PATH="/usr/bin")
    assert "--threads" in user.run(script, THREADS="0")
    assert "ended with status -9" in user.run(script, THREADS="1")


def test_a_data_loaders_processes_leave_the_trainer_and_the_loss_alone(user):
    # The loader's own sockets need a short path.
    del user.variables["TMPDIR"]
    python = user.start("""
        import torch
        from solvent.torch import Loss
        loss = Loss(solvent.Client(), task, "spo-plus")
        from torch.utils.data import DataLoader
        loader = DataLoader(torch.tensor(data.costs), 100, num_workers=1, timeout=60)
        print([loss(costs, costs).item() for _ in range(2) for costs in loader], loss.solves)
    """)
    output, errors = python.communicate(timeout=300)
    assert (output, python.returncode) == ("[0.0, 0.0, 0.0, 0.0] 600\n", 0), errors
    assert errors == ""
