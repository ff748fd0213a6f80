"""The Compose commands of the README and of the manual, as they are written."""

import shutil
import subprocess

import pytest

from scripts.programs import ROOT
from tests.deploy.engine import TOOLS, Stack, run
from tests.deploy.manual import commands_in
from tests.end_to_end.helpers import await_steps, job_of, long_job, submit, weights_of

pytestmark = pytest.mark.usefixtures("images")


@pytest.fixture
def stack(tmp_path):
    """The commands write files, so they run in a copy of what they use of the checkout."""
    source = tmp_path / "checkout"
    shutil.copytree(ROOT / "examples", source / "examples")
    shutil.copy(ROOT / "docker-compose.yml", source)
    with Stack(source=source) as stack:
        yield stack


def type_in(stack, commands):
    """Runs them in one shell, with the Compose that the tests install."""
    script = "\n".join(commands).replace("docker compose", str(TOOLS / "docker-compose"))
    options = {"cwd": stack.source, "env": stack.environment, "stdin": subprocess.DEVNULL}
    done = run("bash", "-euo", "pipefail", "-c", script, **options)
    print(done.stdout)
    return done.stdout


def test_the_readme_trains_and_predicts(stack):
    starts = ("docker compose", "export SOLVENT_FILES")
    commands = [command for command in commands_in("README.md") if command.startswith(starts)]
    *training, predict = commands
    assert "regret" in type_in(stack, training)
    assert (stack.source / "examples/tutorial/model/model.pb").exists()
    exports = [command for command in commands if command.startswith("export")]
    assert len(type_in(stack, [*exports, predict]).splitlines()) > 1


def test_a_backup_restores_a_running_job(stack):
    commands = commands_in("docs/operating/deployment.md", "Backup and upgrade")
    commands = [command for command in commands if "docker compose" in command]
    backup, restore = commands[:3], commands[3:]
    stack.up()
    job = submit(stack, long_job(10))
    await_steps(stack, job)
    # With no worker the job stays unfinished, however long the backup takes.
    stack.compose("kill", "worker")
    type_in(stack, backup)
    assert job_of(stack, job)["state"] == "JOB_STATE_RUNNING"
    stack.up()
    weights = weights_of(stack, job)

    type_in(stack, restore)
    assert weights_of(stack, job) == weights
