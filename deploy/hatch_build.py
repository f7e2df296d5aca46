"""Hatchling's build hook, which puts the dashboard into the wheel and the source archive."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STATIC = "backend/diskscape/static"


class DashboardHook(BuildHookInterface):  # type: ignore[type-arg]
    _scratch: tempfile.TemporaryDirectory[str] | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # make builds it in place.
            return
        root = Path(self.root)
        # A source archive and the image's build have the dashboard ready, and no frontend/, so they need no Node.js.
        static = self._build(root / "frontend") if (root / "frontend").is_dir() else root / STATIC
        if not (static / "index.html").is_file():
            raise RuntimeError(f"There is neither a frontend/ folder nor a built dashboard in {STATIC}.")
        build_data["force_include"][str(static)] = "diskscape/static" if self.target_name == "wheel" else STATIC

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def _build(self, frontend: Path) -> Path:
        """In a copy, so that a stale build is never shipped and the checkout stays as it is."""
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building the dashboard needs Node.js 20.19 or later, with npm. A wheel needs neither.")
        self._scratch = tempfile.TemporaryDirectory(prefix="diskscape-build-")
        scratch = Path(self._scratch.name)
        copy = shutil.copytree(frontend, scratch / "frontend", ignore=shutil.ignore_patterns("node_modules"))
        subprocess.run([npm, "ci", "--include=dev", "--no-audit", "--no-fund"], cwd=copy, check=True)
        subprocess.run([npm, "run", "build"], cwd=copy, check=True)
        return scratch / STATIC
