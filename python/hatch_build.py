"""Compiles the protos into each wheel, so that no generated file is kept in the repository."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileProtos(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise ValueError("install without -e: the client's messages are compiled at install")
        self.scratch = tempfile.TemporaryDirectory()
        source = Path(self.root, "proto")
        protos = sorted(path.relative_to(source) for path in source.glob("solvent/v1/*.proto"))
        outputs = [f"--{kind}_out={self.scratch.name}" for kind in ("python", "pyi")]
        command = [sys.executable, "-m", "grpc_tools.protoc", "-I.", *outputs, *map(str, protos)]
        subprocess.run(command, cwd=source, check=True)
        package = Path(self.scratch.name, "solvent", "v1")
        (package / "__init__.py").touch()
        build_data["force_include"][str(package)] = "solvent/v1"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
