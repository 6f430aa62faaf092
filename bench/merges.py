"""How many of 100 random pairs of branches conflict: with git alone, after `learnmd resolve`, and with the driver."""

import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.branches import random_pair
from tests.support.repo import Repo
from updater.agents_md.document import parse

DRIVER = "merge.learnmd.driver=learnmd resolve --driver %O %A %B %L"


def stops(repo, *options):
    repo.git("reset", "-q", "--hard", "ours")
    return subprocess.run(["git", *options, "merge", "theirs"], cwd=repo.root, capture_output=True).returncode != 0


def is_wrong(repo, pair):
    found = sorted((bullet.kind, bullet.text) for bullet in parse(repo.agents_md.read_bytes()).bullets)
    return not pair.disputed and found != sorted(pair.bullets)


def main():
    os.environ.update({f"GIT_{who}_{what}": "dev" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")})
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(100):
            pair, repo = random_pair(seed), Repo.create(Path(folder, str(seed)))
            repo.write(".gitattributes", "AGENTS.md merge=learnmd\n")
            for tag in "base", "ours", "theirs":
                repo.git("checkout", "-q", "main" if tag == "base" else "base")
                repo.agents_md.write_bytes(getattr(pair, tag))
                repo.commit(tag)
                repo.git("tag", tag)
            counts["the sides disagree"] += bool(pair.disputed)
            counts["git alone"] += stops(repo)
            counts["after resolve"] += repo.run("resolve", status=None).exit_code
            counts["wrong bullets after resolve"] += is_wrong(repo, pair)
            counts["with the driver"] += stops(repo, "-c", DRIVER)
            counts["wrong bullets with the driver"] += is_wrong(repo, pair)
    for name, count in counts.items():
        print(f"{count:3}  {name}")


if __name__ == "__main__":
    main()
