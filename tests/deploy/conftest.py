import os
from pathlib import Path

import pytest

from tests.deploy.engine import Stack, make_builder_image


@pytest.fixture(scope="session")
def images(tmp_path_factory):
    """The trainer and the worker, from the committed Dockerfile by way of the Compose file."""
    make_builder_image(tmp_path_factory.mktemp("builder"))
    Stack().compose("build")


@pytest.fixture
def outside_data():
    if "SOLVENT_DATA_DIR" not in os.environ:
        pytest.skip("SOLVENT_DATA_DIR is not set")
    return Path(os.environ["SOLVENT_DATA_DIR"]).resolve()
