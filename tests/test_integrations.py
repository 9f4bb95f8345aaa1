"""The GitHub Action, its example workflow and the pre-commit hook."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.programs import need
from tests.support.repository import commit

ROOT = Path(__file__).parents[1]
STEPS = {step["id"]: step for step in yaml.safe_load((ROOT / "action.yml").read_bytes())["runs"]["steps"]}


def test_the_example_workflow_and_its_use_of_the_action_pass_actionlint(write):
    workflow = (ROOT / "examples/github-workflow.yml").read_text()
    assert "OWNER/mendlink@main" in workflow
    # Only a local action's inputs are checked against its action.yml.
    write({".github/workflows/links.yml": workflow.replace("OWNER/mendlink@main", "./")})
    shutil.copy(ROOT / "action.yml", ".")
    commit()
    done = subprocess.run([need("actionlint")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_no_expression_is_pasted_into_a_script():
    assert not any("${{" in step.get("run", "") for step in STEPS.values())


def run_action(args, cache_dir="", token=""):
    """The action's last step, run as GitHub's runner does."""
    given = {"PYTHON": sys.executable, "ARGS": args, "CACHE_DIR": cache_dir, "TOKEN": token}
    given["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH", "")
    assert given.keys() == STEPS["check"]["env"].keys()
    env = os.environ | given | {"GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
    command = [need("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS["check"]["run"]]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert Path("outputs").read_text().endswith(f"exit-code={done.returncode}\n")
    return done


def test_the_action_annotates_sums_up_and_fails(write):
    write({"my docs/a.md": "[x](gone.md)", "mendlink.py": "raise SystemExit(9)", "shlex.py": "raise SystemExit(9)"})
    done = run_action("'my docs'\n--offline --output links.html")
    assert done.returncode == 1, done.stderr
    assert done.stdout.startswith("::error file=my docs/a.md,line=1,col=1,")
    assert "1 link fails" in Path("summary").read_text()
    assert "1 link fails" in Path("links.html").read_text()


def test_the_action_keeps_its_results_in_the_cache_folder(write, web):
    host = web.host({"/": "Home", "/page": "A page. " * 500})
    write({"a.md": f"[x]({host.url('/page')})"})
    assert run_action("a.md", "cache").returncode == 0
    host.seen.clear()
    assert run_action("a.md", "cache").returncode == 0
    assert host.seen == []
    assert os.listdir("cache")


@pytest.mark.parametrize("args", ["--offline $(touch made) `touch made` ; touch made", "'unclosed"])
def test_the_actions_arguments_are_never_run(args):
    assert run_action(args).returncode == 2
    assert not Path("made").exists()


@pytest.mark.parametrize(("own", "passed"), [("", "of-the-workflow"), ("of-the-user", "of-the-user")])
def test_the_action_passes_a_token_unless_the_user_set_one(monkeypatch, write, own, passed):
    write({"python": '#!/bin/sh\necho "$GITHUB_TOKEN"'})
    os.chmod("python", 0o755)
    monkeypatch.setattr(sys, "executable", "./python")
    monkeypatch.setenv("GITHUB_TOKEN", own)
    assert run_action(".", token="of-the-workflow").stdout == f"{passed}\n"


def test_the_action_and_the_image_install_the_tested_versions():
    assert '--constraint "$GITHUB_ACTION_PATH/constraints.txt"' in STEPS["install"]["run"]
    assert "--constraint constraints.txt" in (ROOT / "Dockerfile").read_text()
    assert "!constraints.txt" in (ROOT / ".dockerignore").read_text().split()


def test_the_hook_fails_until_the_target_is_staged(write):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    write({"a.md": "![x](new.png)"})
    commit()
    write({"new.png": ""})
    command = [sys.executable, "-m", *shlex.split(hook["entry"])]
    assert subprocess.run(command, capture_output=True).returncode == 1
    subprocess.run(["git", "add", "new.png"], check=True)
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_the_hook_finds_a_link_to_a_removed_heading_without_the_network(write, web):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    assert (hook["pass_filenames"], hook["always_run"]) == (False, True)
    host = web.host()
    write({"a.md": f"[x](b.md#title) [y]({host.url('/gone')})", "b.md": "# Title"})
    commit()
    command = [sys.executable, "-m", *shlex.split(hook["entry"])]
    assert subprocess.run(command, capture_output=True).returncode == 0
    write({"b.md": "# Another"})
    assert subprocess.run(command, capture_output=True).returncode == 1
    assert host.seen == []
