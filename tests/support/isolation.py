"""Running a test where only loopback exists, for real applications, which the fence cannot see into."""

import functools
import inspect
import os
import subprocess
import sys

from tests.support.programs import missing, need

_INSIDE = "TEST_IS_ISOLATED"


def without_network():
    """The words that run a command in a network namespace of its own."""
    unshare = [need("unshare"), "--net", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        missing("needs the right to make a network namespace")
    return unshare


def isolated(test):
    """Runs the test again in a network namespace of its own."""
    if os.environ.get(_INSIDE):
        return test

    @functools.wraps(test)
    def outside(request, **_):
        unshare = without_network()
        script = f'{need("ip")} link set lo up && exec "$@"'
        command = [*unshare, "sh", "-c", script, "sh", sys.executable, "-m", "pytest", "-q", request.node.nodeid]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        done = subprocess.run(
            command, cwd=request.config.rootpath, env=environment | {_INSIDE: "1"}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        if " passed" not in done.stdout:
            missing(done.stdout)

    parametrised = [name for mark in getattr(test, "pytestmark", ()) for name in mark.args[:1]]
    names = ["request", *parametrised]
    outside.__signature__ = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
    )
    return outside
