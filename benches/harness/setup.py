"""Options, and building or installing what a benchmark runs."""

import argparse
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BENCHES = Path(__file__).resolve().parent.parent
REPOSITORY = BENCHES.parent
PEERS = BENCHES / "peers"


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("rows", nargs="*", help="the rows to run (default: all)")
    options.add_argument("--work", type=Path, default=REPOSITORY / "target" / "bench", help="folder for programs and inputs")
    options.add_argument("--no-build", action="store_true", help="use the programs that an earlier run built")
    options.add_argument("--write", action="store_true", help="also put the rows into docs/performance.md")
    return options


def chosen(asked: list[str], known: list[str]) -> list[str]:
    if unknown := [row for row in asked if row not in known]:
        raise SystemExit(f"no row is called {unknown[0]}; there are: {' '.join(known)}")
    return [row for row in known if not asked or row in asked]


@dataclass
class Builder:
    """Programs are copied out of the target folder, where the peers' names would clash."""

    work: Path
    reuse: bool

    def __post_init__(self) -> None:
        self.work = self.work.resolve()
        self.work.mkdir(parents=True, exist_ok=True)

    def ours(self, package: str, *flags: str) -> Path:
        """The folder of the package's programs, built with its own features and no other member's."""
        return self._cargo(self.work / "bin" / package, REPOSITORY, ["--package", package, *flags])

    def tools(self) -> Path:
        return self.ours("tool-worker", "--package", "agent-tools", "--features", "agent-tools/cli")

    def peer(self, name: str, target: Path) -> Path:
        # rig asks for a newer compiler than it needs.
        flags = ["--manifest-path", str(PEERS / name / "Cargo.toml"), "--target-dir", str(target), "--ignore-rust-version"]
        return self._cargo(self.work / "bin" / name, self.work, flags)

    def _cargo(self, folder: Path, directory: Path, flags: list[str]) -> Path:
        if self.reuse and folder.exists():
            return folder
        command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", *flags]
        messages = subprocess.run(command, cwd=directory, check=True, stdout=subprocess.PIPE).stdout
        folder.mkdir(parents=True, exist_ok=True)
        for line in messages.splitlines():
            if program := json.loads(line).get("executable"):
                (folder / Path(program).name).unlink(missing_ok=True)
                shutil.copy(program, folder)
        return folder

    def typescript(self) -> Path:
        folder = self.work / "typescript"
        if not (self.reuse and folder.exists()):
            shutil.copytree(PEERS / "typescript", folder, dirs_exist_ok=True)
            subprocess.run(["npm", "install", "--silent", "--ignore-scripts"], cwd=folder, check=True)
        return folder / "client.mjs"

    def python(self) -> Path:
        python = self.work / "venv" / "bin" / "python"
        if not (self.reuse and python.exists()):
            subprocess.run([sys.executable, "-m", "venv", self.work / "venv"], check=True)
            requirements = PEERS / "python" / "requirements.txt"
            subprocess.run([python, "-m", "pip", "install", "--quiet", "--requirement", requirements], check=True)
        return python
