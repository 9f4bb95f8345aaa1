"""Running git: the only place that does."""

import os
import subprocess
from collections.abc import Container, Mapping

from mendlink.extract.decoding import decode
from mendlink.model import MendlinkError

MAX_SECONDS = 600

# We only look: no lock on the user's index, no hook or daemon, no prompt, no download of large files.
_OPTIONS = ("--literal-pathspecs", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1", "LC_ALL": "C"}


class GitError(MendlinkError):
    """git ran and failed."""


def git(
    *arguments: str, folder: str = os.curdir, env: Mapping[str, str] | None = None, accept: Container[int] = (0,)
) -> str:
    """What git prints, decoded as file names are, without the last newline. `accept` holds the good exit codes."""
    return os.fsdecode(git_bytes(*arguments, folder=folder, env=env, accept=accept)).removesuffix("\n")


def git_bytes(
    *arguments: str, folder: str = os.curdir, env: Mapping[str, str] | None = None, accept: Container[int] = (0,)
) -> bytes:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *_OPTIONS, *arguments],
            env={**os.environ, **_VARIABLES, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MAX_SECONDS,
        )
    except FileNotFoundError:
        raise MendlinkError("this needs git, which is not on PATH; install it") from None
    except subprocess.TimeoutExpired:
        raise MendlinkError(f"git did not finish in {MAX_SECONDS} s") from None
    if done.returncode not in accept:
        said = " ".join(decode(done.stderr).text.split()).removeprefix("fatal: ")
        raise GitError(f"git: {said or f'exit code {done.returncode}'}")
    return done.stdout


def is_shallow(folder: str = os.curdir) -> bool:
    """Whether the clone lacks part of its history."""
    return git("rev-parse", "--is-shallow-repository", folder=folder) == "true"
