"""Solvent's Python client, for the groups that call it."""

import atexit
import functools
import importlib
import shutil
import subprocess
import sys
import tempfile
from typing import Any

from scripts.programs import ROOT


@functools.cache
def installed_client() -> Any:
    """The package as pip installs it. This environment's own libraries go before its."""
    site = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, site)
    options = ["--quiet", "--no-warn-conflicts", "--root-user-action=ignore", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    sys.path.append(site)
    return importlib.import_module("solvent")
