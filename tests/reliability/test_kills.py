import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="The soak forks.")
def test_a_short_soak():
    command = [sys.executable, "-m", "bench.soak", "--kills", "12", "--minutes", "3"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0 and "12 kills" in done.stdout, done.stderr
