"""`mendlink fix`, run in this process."""

import json
from pathlib import Path

from click.testing import CliRunner

from mendlink.cli.main import cli


def fix(*arguments):
    """Without an archive of the test's own among the arguments, it runs offline."""
    is_aimed = any(argument.startswith("--archive-url=http://127.") for argument in arguments)
    extra = ["--retries=0"] if is_aimed else ["--offline"]
    return CliRunner().invoke(cli, ["fix", *extra, *arguments], catch_exceptions=False)


def plan(*arguments):
    return json.loads(fix("--format=json", *arguments).stdout)


def text_of(name):
    return Path(name).read_bytes().decode()
