"""Writing transcripts as Cursor does."""

import re


def transcript(home, folder, name="chat"):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(folder)).lstrip("-")
    return home / ".cursor/projects" / slug / "agent-transcripts" / name / f"{name}.jsonl"


def user(text, time="Monday, Nov 23, 2026, 3:01 PM (UTC-5)"):
    wrapped = f"<timestamp>{time}</timestamp>\n<user_query>\n{text}\n</user_query>"
    return {"role": "user", "message": {"content": [{"type": "text", "text": wrapped}]}}
