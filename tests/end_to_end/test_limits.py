"""Each limit refuses at once, in a trainer that could not allocate what was asked for."""

import resource

import pytest
from helpers import endless_job, knapsack_job, refusal, submit, weights_of

from scripts.programs import solvent


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def capped_trainer(cluster, *flags):
    return cluster.trainer([], "--threads", 2, *flags, prepare=cap_memory_and_time)


WIDE = {"knapsack": {"items": 100_000, "vary_weights": True}}
FEW = {"train_samples": 1, "validation_samples": 0, "test_samples": 1}


@pytest.mark.parametrize(
    ("job", "flag"),
    [
        ({**WIDE, "synthetic": {"train_samples": 10_000_000}}, "--max-data-values"),
        ({**WIDE, "synthetic": FEW, "network": {"embedding_size": 1024}}, "--max-parameters"),
        ({**WIDE, "synthetic": FEW, "training": {"staleness": 64}}, "--max-data-values"),
    ],
)
def test_default_limits_on_jobs(cluster, job, flag):
    trainer = capped_trainer(cluster)
    message = refusal(trainer, "SubmitJob", spec={"cost_prediction": job})
    assert "InvalidArgument" in message
    assert flag in message
    assert weights_of(trainer, submit(trainer, knapsack_job()))


def test_a_commands_own_trainer_takes_the_limits_that_it_names(cluster):
    job = ["train", "examples/knapsack.txtpb", "--dry-run", "--state", cluster.state]
    assert solvent(*job).returncode == 0
    assert "--max-data-values is 1000" in solvent(*job, "--max-data-values", 1000).stderr


def test_nonzeros(cluster):
    trainer = capped_trainer(cluster, "--max-nonzeros", 100)
    large = {"cost_prediction": {"facility_location": {"facilities": 1000, "customers": 1000}}}
    assert "2001000 nonzeros" in refusal(trainer, "SubmitJob", spec=large)
    assert "split.lp: a task has 312 nonzeros" in refusal(trainer, "SubmitJob", spec=endless_job())


@pytest.mark.parametrize(
    ("flag", "size"), [("--max-upload-mb", 50 << 30), ("--max-model-file-mb", 3 << 20)]
)
def test_files(cluster, flag, size):
    trainer = capped_trainer(cluster, flag, 2)
    with (cluster.folder / "large.lp").open("wb") as sparse:
        sparse.truncate(size)
    done = solvent("solve", cluster.folder / "large.lp", "--trainer", trainer.address, timeout=60)
    assert done.returncode == 2
    assert f"large.lp: the file is larger than the trainer's {flag} of 2" in done.stderr
    assert not list(cluster.state.glob("uploads/solvent-draft-*"))


def test_message_size(cluster):
    trainer = capped_trainer(cluster, "--max-message-mb", 2)
    large = {"name": "m.lp", "text": " " * (3 << 20)}
    assert "ResourceExhausted" in refusal(trainer, "Solve", file=large)


def test_queue_length(cluster):
    trainer = capped_trainer(cluster, "--max-queued-jobs", 1)
    submit(trainer, endless_job())
    assert "--max-queued-jobs is 1" in refusal(trainer, "SubmitJob", spec=knapsack_job())
