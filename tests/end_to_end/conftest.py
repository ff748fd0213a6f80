import os
from pathlib import Path

import pytest

from scripts.programs import Cluster


@pytest.fixture
def cluster():
    with Cluster() as started:
        yield started


@pytest.fixture
def outside_data():
    if "SOLVENT_DATA_DIR" not in os.environ:
        pytest.skip("SOLVENT_DATA_DIR is not set")
    return Path(os.environ["SOLVENT_DATA_DIR"])
