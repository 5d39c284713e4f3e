"""Puts the whole lab into the wheel, so that tests need no network."""
import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        root = Path(self.root)
        subprocess.run(["deno", "task", "bundle"], cwd=root, check=True)
        shutil.copy(root / "dist/toolcall-lab.js", root / "python/toolcall_lab")
