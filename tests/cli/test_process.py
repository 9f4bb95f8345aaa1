import os
import subprocess
import sys

import pytest

from tests.support.web import page

# What the installed command runs, with something that tells whether the interpreter was taken down as usual.
COMMAND = """
class Witness:
    def __del__(self, write=__import__("os").write):
        write(2, b"torn down")
witness = Witness()
from mendlink.cli.main import main
main()
"""


def run(*arguments, **options):
    return subprocess.run([sys.executable, "-c", COMMAND, *arguments], capture_output=True, text=True, **options)


@pytest.mark.parametrize(("link", "status"), [("a.md", 0), ("b.md", 1)])
def test_a_check_ends_at_once_with_its_status_and_whole_reports(write, tmp_path, link, status):
    write({"a.md": f"[a]({link})"})
    done = run("check", "--offline", "-o", "report.json")
    assert (done.returncode, done.stderr) == (status, "") and "1 link in 1 document" in done.stdout
    assert (tmp_path / "report.json").read_text().rstrip().endswith("}")


def test_a_check_that_fails_and_other_commands_end_as_usual():
    assert run("check", "no-such.md").stderr.endswith("torn down")
    assert run("--version").stderr == "torn down"


def test_exit_handlers_still_remove_temporary_files(write, web, root, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    write({"a.md": f"<{web.host({'/a': page()}).url('/a').replace('http:', 'https:')}>"})
    done = run("check", "--retries", "0", "--timeout", "1", env=os.environ | {"TMPDIR": str(temporary)})
    assert done.returncode == 1 and not list(temporary.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs preexec_fn")
def test_a_closed_standard_output_is_an_error_that_costs_no_other_report(write, tmp_path):
    write({"a.md": "[a](a.md)"})
    done = run("check", "--offline", "-o", "report.json", preexec_fn=lambda: os.close(1))
    assert done.returncode == 2 and "standard output is closed" in done.stderr
    assert (tmp_path / "report.json").exists()
