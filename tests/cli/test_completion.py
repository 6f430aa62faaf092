import shutil
import subprocess

import pytest


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_subcommands():
    script = """eval "$(learnmd completion bash)"
COMP_WORDS=(learnmd cards rej); COMP_CWORD=2; _learnmd_completion learnmd; echo "${COMPREPLY[@]}" """
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout == "reject\n"
