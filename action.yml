name: mendlink
description: Find dead links, mark them in the pull request, and list them in the run's summary.
branding:
  icon: link
  color: blue

inputs:
  args:
    description: What to give to `mendlink check` (files, folders, URLs and flags), quoted as in a shell. Nothing is expanded.
    default: "."
  cache-dir:
    description: Where results are kept. Save this folder between runs with actions/cache.
    default: ""
  working-directory:
    description: The folder to run in.
    default: "."
  token:
    description: Sent only to GitHub's API, which throttles requests without one. Give "" to send none.
    default: ${{ github.server_url == 'https://github.com' && github.token || '' }}

outputs:
  exit-code:
    description: 0 if nothing fails, 1 if links fail, 2 if the check could not be done.
    value: ${{ steps.check.outputs.exit-code }}

# Inputs reach the scripts through variables only, so a branch's name cannot become a command.
# Python runs with -I, so that no file of the checked repository is imported.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install mendlink
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Without update-environment, setup-python does not say where its libpython is.
        libraries="${LD_LIBRARY_PATH:-}"
        if [ "$RUNNER_OS" = Linux ]; then libraries="$(dirname "$(dirname "$PYTHON")")/lib${libraries:+:$libraries}"; fi
        export LD_LIBRARY_PATH="$libraries"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/mendlink-action"
        python="$RUNNER_TEMP/mendlink-action/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$RUNNER_TEMP/mendlink-action/Scripts/python.exe"; fi
        "$python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        echo "libraries=$libraries" >> "$GITHUB_OUTPUT"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: check
      name: Check links
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        ARGS: ${{ inputs.args }}
        CACHE_DIR: ${{ inputs.cache-dir }}
        TOKEN: ${{ inputs.token }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
      run: |
        # A token in the workflow's own env comes first.
        if [ -n "$TOKEN" ]; then export GITHUB_TOKEN="${GITHUB_TOKEN:-$TOKEN}"; fi
        if [ -n "$CACHE_DIR" ]; then export MENDLINK_CACHE_DIR="$CACHE_DIR"; fi
        code=0
        "$PYTHON" -I - <<'END' || code=$?
        import os, shlex, subprocess, sys

        try:
            arguments = shlex.split(os.environ["ARGS"])
        except ValueError as error:
            print(f"::error title=mendlink::The input args cannot be read: {error}")
            sys.exit(2)
        sys.exit(subprocess.call([sys.executable, "-I", "-m", "mendlink", "check", "--format=github", *arguments]))
        END
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
