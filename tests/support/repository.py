"""A real git repository in the working folder."""

import os
import subprocess

from tests.support.programs import need

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_AUTHOR = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]


def git(*arguments):
    done = subprocess.run([need("git"), *_AUTHOR, *arguments], env=os.environ | _ALONE, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit():
    """Commit everything; the first commit makes the repository, with the branch `main`."""
    if not os.path.exists(".git"):
        git("init", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--allow-empty", "--message=A change")
