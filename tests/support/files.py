"""Editing AGENTS.md as a person does."""

RULES = ["Always use tabs.", "Never push to main.", "Always run make verify before committing."]
TABS, PUSH, VERIFY = RULES


def edit(repo, old, new):
    text = repo.agents_md.read_bytes().decode()
    assert old in text
    repo.agents_md.write_bytes(text.replace(old, new, 1).encode())


def delete(repo, bullet):
    edit(repo, f"- {bullet}\n", "")


def teach(repo, *rules, ago=3600):
    repo.say(*rules, ago=ago)
    return repo.run("learn")


def learn_automatically(repo):
    from updater.app.learn.pipeline import LearnOptions, learn

    return learn(repo.context(), LearnOptions(automatic=True, agent="claude"), print)


def topics(repo):
    return {item["text"]: item["topic"] for item in repo.json("review")}
