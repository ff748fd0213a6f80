"""What the tests of the Python client share. Their fixtures are in conftest.py."""

import itertools
import subprocess
import sys

import numpy as np
import pandas as pd

from scripts.programs import BUILD

WEIGHTS = np.array([3, 5, 7, 4, 6, 2.0])
CHOICES = np.array(list(itertools.product([0.0, 1.0], repeat=len(WEIGHTS))))
QUICK = {"recipe": "linear", "epochs": 20, "progress": False}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*arguments):
    run(sys.executable, "-m", "pip", *arguments, "--no-index", "--no-deps", "--no-build-isolation")


def user_variables(site, folder):
    """The environment of a user who has the client and the programs, and no trainer."""
    for name in ("home", "tmp"):
        (folder / name).mkdir(exist_ok=True)
    places = {"HOME": folder / "home", "TMPDIR": folder / "tmp", "PYTHONPATH": site}
    variables = {"PATH": f"{BUILD / 'bin'}:/usr/bin:/bin", "OMP_NUM_THREADS": "1"}
    return variables | {name: str(place) for name, place in places.items()}


def best_choices(values, capacity=12):
    fitting = CHOICES[capacity >= CHOICES @ WEIGHTS]
    return fitting[(values @ fitting.T).argmax(axis=1)]


def history(samples=200):
    draws = np.random.default_rng(0)
    slopes = draws.normal(size=(3, len(WEIGHTS)))
    features = draws.normal(size=(samples, 3))
    return features, 8 + features @ slopes


def frame_of(features, costs):
    columns = [f"feature{f}" for f in range(3)] + [f"x{j}" for j in range(len(WEIGHTS))]
    return pd.DataFrame(np.hstack([features, costs]), columns=columns)
