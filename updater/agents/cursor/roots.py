"""The folder of each conversation, as Cursor's hooks reported it. The hook runs this, so it imports only `os`."""

import os

from updater.agents.loading import peek
from updater.store.home import ensure_home, home_path

_FOLDER = "cursor-roots"


def note(conversation: str, root: str) -> None:
    if conversation.replace("-", "").isalnum() and not os.path.exists(home_path(_FOLDER, conversation)):
        with open(os.path.join(ensure_home(_FOLDER), conversation), "wb") as file:
            file.write(os.fsencode(root))


def noted(conversation: str) -> str:
    return os.fsdecode(peek(home_path(_FOLDER, conversation)))
