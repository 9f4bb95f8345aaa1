"""Runs the examples of each page of the manual, in order, as one shell script in a sample project.

| Block | What is done |
|---|---|
| `sh`, `python` | It is run, and must succeed. mendlink may exit with 1, since the samples have dead links. |
| `console` | Each `$ command` is run, and must print what is shown. `...` stands for any text. |
| `toml` | It is saved as `mendlink.toml` for the examples after it. |

A block after the line `<!-- not run: REASON -->` is left out. The addresses in a page stand for the loopback servers
of `samples.py`, and one that has no server there fails the test before anything runs.
"""

import contextlib
import doctest
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual.samples import WORDPRESS, Samples
from tests.support.mail import MailServer
from tests.support.programs import need

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
NEXT_EXAMPLE, FAILED = "--- next example ---", "--- failed ---"

# Servers go to the background, as if in a second terminal, and listen on a free port instead of their default one.
PRELUDE = rf"""
start() {{
  command mendlink "${{@:2}}" --port "$1" > "../$2.log" 2>&1 &
  until command curl --silent --output /dev/null "http://127.0.0.1:$1/healthz"; do kill -0 $! || break; sleep 0.1; done
  grep --invert-match '^{{' "../$2.log"
}}
mendlink() {{
  case $1 in
    serve) start "$SERVE_PORT" "$@" ;;
    proxy) start "$PROXY_PORT" "$@" ;;
    *) command mendlink "$@" || [ $? = 1 ] ;;
  esac
}}
curl() {{ command curl --fail-with-body "$@"; }}
trap 'echo "{FAILED}"' ERR
"""


def examples(page):
    """Yields each example as shell code, with the output that the page shows for it or None."""
    for not_run, language, text in BLOCK.findall(page.read_text("utf-8")):
        if not_run:
            continue
        if language == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, shown = example.partition("\n")
                yield command, shown
        elif language == "sh":
            yield text, None
        elif language == "python":
            yield f"python - <<'END'\n{text}END", None
        elif language == "toml":
            yield f"cat > mendlink.toml <<'END'\n{text}END", None


def run(script, environment):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    need("curl")
    with subprocess.Popen(
        [need("bash"), "-c", PRELUDE + script],
        env=os.environ | environment | {"PATH": path, "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,
    ) as shell:
        try:
            return shell.communicate(timeout=240)[0]
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)  # The servers that the page started.


def without_times(text):
    return re.sub(r"\b\d+(\.\d)? s\b|\b\d{4}-\d\d-\d\d \d\d:\d\d\b", "TIME", text).strip()


# architecture.md shows excerpts of the source, which do not run alone.
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if page.stem != "architecture"]


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.stem)
def test_the_examples_run_and_print_what_is_shown(page, web, monkeypatch, request):
    commands, shown_outputs = zip(*examples(page), strict=True)
    with MailServer() as mail:
        samples = Samples(web, mail)
        if WORDPRESS in "".join(commands):
            samples.add_wordpress(request.getfixturevalue("wordpress"))
        os.mkdir("project")
        monkeypatch.chdir("project")
        samples.write_project(page.stem)
        script = "".join(f"echo '{NEXT_EXAMPLE}'\n{command}\n" for command in commands)
        outputs = samples.as_shown(run(samples.on_loopback(script), samples.environment)).split(NEXT_EXAMPLE)[1:]

    faults = []
    for command, shown, output in zip(commands, shown_outputs, outputs, strict=True):
        matches = shown is None or doctest.OutputChecker().check_output(
            without_times(shown), without_times(output), doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        )
        if not matches or FAILED in output or "Traceback" in output:
            faults.append(f"$ {command}{output}")
    if faults:
        pytest.fail("These examples failed, or printed something else:\n\n" + "".join(faults), pytrace=False)
