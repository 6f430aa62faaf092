"""What a person typed, within the messages that Codex and its apps compose in their name."""

import re
from collections.abc import Collection, Iterator

from msgspec import Raw

from updater.transcripts.lines import loose
from updater.transcripts.options import objects, typed_part

_PLANS = ("A previous agent produced the plan below", "PLEASE IMPLEMENT THIS PLAN:")
_NOT_TYPED = (*_PLANS, "# AGENTS.md instructions")
# The apps put sections of context first, and the request last, under a heading whose wording has changed before.
_REQUEST = re.compile(r"^#{1,3} My request\b[^\n:]{0,40}(?::|$)", re.M | re.I)
_CONTEXT = ("# Context from my IDE", "# Files mentioned by the user", "# Selected text")
_HEADING = re.compile(r"^#{1,3} [^\n:]*+:?", re.M)
_COMMENT = re.compile(r"^Comment:\n((?:(?!#{1,3} ).*+\n)*+)", re.M)
_ANNOTATIONS, _ANSWERS = "response-annotations", "send_user_message_question_reply"
_OTHER, _NOTE = "None of the above", "user_note: "


def prompt_words(text: str, labels: Collection[int]) -> str:
    """`labels` are those of the options that were last offered."""
    if text.lstrip().startswith(f"<{_ANSWERS}>"):
        return "\n".join(typed_part(answer, labels) for answer in _listed(text, _ANSWERS, "answer")).strip()
    comments: list[str] = []
    if heading := _request_heading(text):
        context, text = text[: heading.start()], text[heading.end() :]
        comments = [*_COMMENT.findall(context), *_listed(context, _ANNOTATIONS, "annotation")]
    elif text.lstrip().startswith(_CONTEXT):
        return ""
    return "\n\n".join([*comments, "" if text.lstrip().startswith(_NOT_TYPED) else text])


def typed_answers(output: str, labels: Collection[int], asked: Collection[str]) -> str:
    """From the result of `request_user_input`: what was typed for the questions with these ids."""
    result = loose(Raw(output))
    answers = result.get("answers") if isinstance(result, dict) else None
    given = objects([answers.get(question) for question in asked]) if isinstance(answers, dict) else []
    texts = (text for each in given if isinstance(listed := each.get("answers"), list) for text in listed)
    typed = (typed_part(text, labels).removeprefix(_NOTE) for text in texts if isinstance(text, str) and text != _OTHER)
    return "\n".join(filter(None, typed))


def _request_heading(text: str) -> re.Match[str] | None:
    if headings := list(_REQUEST.finditer(text)):
        return headings[-1]  # a selection may hold one too
    headings = list(_HEADING.finditer(text)) if text.lstrip().startswith(_CONTEXT) else []
    # Under a name that we do not know, it is still the last section that is not about the editor's files.
    last = headings[-1] if headings[1:] else None
    return last if last and not re.search("select|file|tab|/", last[0], re.I) else None


def _listed(text: str, tag: str, field: str) -> Iterator[str]:
    """One field of each object in the JSON list that the tag wraps."""
    listed = loose(Raw(text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]))
    return (value for each in objects(listed) if isinstance(value := each.get(field), str))
