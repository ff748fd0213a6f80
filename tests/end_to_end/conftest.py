import importlib
import os
from pathlib import Path

import pytest
from python_client import WEIGHTS, pip

from scripts.programs import ROOT, Cluster

# test_modelling_tools.py runs those tests, in another environment.
collect_ignore = ["exporters"]


@pytest.hookimpl(tryfirst=True)
def pytest_warning_recorded(warning_message):
    """xdist's main process imports each warning's class, and only its workers have the client."""
    if warning_message.category.__module__.startswith("solvent."):
        warning_message.message = UserWarning(str(warning_message.message))
        warning_message.category = UserWarning


@pytest.fixture
def cluster():
    with Cluster() as started:
        yield started


@pytest.fixture
def outside_data():
    if "SOLVENT_DATA_DIR" not in os.environ:
        pytest.skip("SOLVENT_DATA_DIR is not set")
    return Path(os.environ["SOLVENT_DATA_DIR"])


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The Python client, as pip installs it from a wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", ROOT, "--wheel-dir", folder)
    pip("install", *folder.glob("*.whl"), "--target", folder / "site")
    return folder / "site"


@pytest.fixture(scope="session")
def solvent(site):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        yield importlib.import_module("solvent")


@pytest.fixture(scope="module")
def shared_trainer():
    with Cluster() as cluster:
        yield cluster.trainer([cluster.worker().address])


@pytest.fixture(scope="module")
def client(solvent, shared_trainer):
    with solvent.Client(shared_trainer.address) as connected:
        yield connected


@pytest.fixture
def knapsack(solvent):
    def make(capacity=12, matrix=WEIGHTS[None]):
        return solvent.Program(matrix, row_upper=capacity, upper=1, integer=True, maximize=True)

    return make
