"""Learn from the example transcripts into a temporary copy of the example workspace. Needs no key and no network."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BEFORE_THE_SESSIONS = 1_790_000_000


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        shop = Path(scratch, "shop")
        shutil.copytree(HERE / "transcripts", shop / "transcripts")
        # Kept under another name, so that agents working on learnmd do not obey it.
        agents_md = shutil.copy(HERE / "shop/AGENTS.example.md", shop / "AGENTS.md")
        os.utime(agents_md, (BEFORE_THE_SESSIONS, BEFORE_THE_SESSIONS))
        environment = os.environ | {"LEARNMD_HOME": f"{scratch}/home", "LEARNMD_BACKEND": "local"}
        transcripts = [f"transcripts/{name}.jsonl" for name in ("claude", "codex", "pi")]
        for arguments in ["learn", *transcripts], ["cards", "list"], ["why", "never squash"], ["learn", *transcripts]:
            print(f"\n$ learnmd {shlex.join(arguments)}", flush=True)
            subprocess.run([sys.executable, "-m", "updater", *arguments], cwd=shop, env=environment, check=True)


if __name__ == "__main__":
    main()
