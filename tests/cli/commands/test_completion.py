import os
import subprocess
import sysconfig

import pytest

from tests.support.programs import need

ASK = {
    "bash": 'eval "$(mendlink completion bash)"; COMP_WORDS=(mendlink {words});'
    ' COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _mendlink_completion mendlink; echo "${{COMPREPLY[@]}}"',
    # Outside the line editor, zsh's own functions for offering words have to be stood in for.
    "zsh": "compdef() {{ :; }}; _describe() {{ print -l -- $completions_with_descriptions; }}; "
    'eval "$(mendlink completion zsh)"; words=(mendlink {words}); CURRENT=$#words; _mendlink_completion',
    "fish": "mendlink completion fish | source; complete --do-complete 'mendlink {words}'",
}


@pytest.mark.parametrize("shell", ASK)
@pytest.mark.parametrize(("words", "offered"), [("compl", "completion"), ("check --offl", "--offline")])
def test_a_real_shell_completes_commands_and_flags(shell, words, offered, tmp_path):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "HOME": str(tmp_path)}
    done = subprocess.run([need(shell), "-c", ASK[shell].format(words=words)], env=env, capture_output=True, text=True)
    assert done.stdout.replace(":", " ").split()[:1] == [offered], done.stderr
