"""Runs the tests in an environment of their own, which it makes in .venv-tests. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv-tests"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def prepare() -> None:
    """Installs again only when what is to be installed has changed."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / "installed-from"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    venv.create(ENVIRONMENT, with_pip=True, clear=True)
    install = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet"]
    subprocess.run([*install, "pip>=25.1"], check=True)  # The first to know dependency groups.
    project = ["--constraint", "constraints.txt", "--editable", ".[server,postgres,semantic,browser]", "--group", "dev"]
    subprocess.run([*install, *project], cwd=ROOT, check=True)
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    prepare()
    if arguments == ["--prepare"]:
        return 0
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"}
    command = [str(PROGRAMS / "python"), "-m", "pytest", *(arguments or ["-q", "--numprocesses", "auto"])]
    return subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
