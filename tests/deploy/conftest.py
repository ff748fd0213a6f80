import os
from pathlib import Path

import pytest

from tests.deploy.engine import build_images


@pytest.fixture(scope="session")
def images(tmp_path_factory):
    build_images(tmp_path_factory.mktemp("builder"))


@pytest.fixture
def outside_data():
    if "SOLVENT_DATA_DIR" not in os.environ:
        pytest.skip("SOLVENT_DATA_DIR is not set")
    return Path(os.environ["SOLVENT_DATA_DIR"]).resolve()
