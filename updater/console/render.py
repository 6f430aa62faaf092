"""The templates, and how they show text, times and numbers."""

import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime

import jinja2
from markupsafe import Markup, escape
from starlette.responses import HTMLResponse, Response

from updater.agents import AGENTS
from updater.agents_md.diffs import by_file
from updater.store.home import short_path
from updater.units import DAY, counted

_CODE_SPAN = re.compile(r"`([^`\n]+)`")
# Controls, direction overrides and tag characters: an agent would read what the reviewer cannot see.
_HIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
_SPANS = (("day", DAY), ("hour", 3600), ("minute", 60))
_RECENT_SECONDS = 14 * DAY


def visible(text: str) -> str:
    return _HIDDEN.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text)


def prose(text: str) -> Markup:
    """Anybody's text, escaped. Code spans are set as code, and no other Markdown is read."""
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", str(escape(visible(text)))))


def when(at: float | str) -> Markup:
    """How long ago, with the exact local time a hover away."""
    moment = (datetime.fromisoformat(at) if isinstance(at, str) else datetime.fromtimestamp(at, UTC)).astimezone()
    age = time.time() - moment.timestamp()
    spans = (f"{counted(int(age // size), unit)} ago" for unit, size in _SPANS if age >= size)
    words = next(spans, "just now") if age < _RECENT_SECONDS else f"{moment.day} {moment:%b %Y}"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(moment.isoformat(), f"{moment:%F %R}", words)


def problem_page(root: str, message: str, status: int, headers: Mapping[str, str] | None = None) -> Response:
    return HTMLResponse(TEMPLATES.get_template("problem.html").render(root=root, message=message), status, headers)


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("updater.console"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(
    {each.__name__: each for each in (by_file, visible, prose, counted, when, short_path)},
    agent=lambda name: AGENTS.get(name, name),
    day=lambda day: f"{day.day} {day:%b}",
    thousands="{:,}".format,
    dollars="${:.2f}".format,
)
