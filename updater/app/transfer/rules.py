"""From one guidance file to the rules in it, each of which would make a card."""

import dataclasses
import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from updater.agents_md.document import MAX_BYTES, parse
from updater.app.transfer.markup import plain
from updater.app.transfer.sources import Source
from updater.app.transfer.statements import Statement, joined, pieces, statements
from updater.cards import file_format
from updater.cards.file_format import MAX_CARD_TEXT, plain_line
from updater.cards.model import Kind
from updater.cards.wording import fingerprint, naming_scope
from updater.errors import LearnmdError
from updater.safety import redaction
from updater.safety.personal import is_personal

_LONGEST_LABEL = 200
_ORDER = re.compile(
    r"(?:^|[:.;] )\W*(?:always|never|do not|don't|avoid|prefer|use|keep|run|write|add|make|ask|follow|ensure|only|no)\b"
    r"|\b(?:must|should|prefers|wants)\b",
    re.I,
)
_INDEX_ENTRY = re.compile(r"\[[^\]]*\]\(([^)]+)\)")


@dataclass(frozen=True, kw_only=True)
class Rule:
    text: str = ""
    kind: Kind = "fact"
    always: bool = False
    private: bool = False
    branch: str = ""
    language: str = ""
    paths: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    key: str = ""
    as_written: str = ""  # with Markdown's marks; it is known by this
    heading: str = ""  # of its section
    unheaded: str = ""  # its text without the heading that narrows it, if one does
    note: str = ""  # for whoever reviews it
    everywhere: bool = False  # it applied in every repository
    parts: frozenset[str] = frozenset()  # the statements that it was put together from

    @property
    def narrowing(self) -> tuple[str, str, tuple[str, ...]]:
        return self.branch, self.language, self.paths

    @cached_property
    def id(self) -> str:
        return digest(fingerprint(self.as_written or self.text), self.branch, self.language, *self.paths)


def digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:16]


def read_rules(source: Source) -> tuple[list[Rule], str]:
    """The rules, and why some text was left out, if any was. An error is the end of a sentence about the file."""
    text = file_format.read_text(source.path, MAX_BYTES)
    hidden = [each for each in redaction.find(text) if each.kind == "private"]
    unclosed = bool(hidden) and not text[: hidden[-1].end].lower().endswith("</private>")
    if "\0" in text:
        raise LearnmdError("it holds NUL bytes, as UTF-16 and binary files do; save it as UTF-8 text.")
    head, body = _front_matter(redaction.redact(text))
    if _one(head, "status").lower() in ("retired", "rejected"):
        return [], f"it is {_one(head, 'status').lower()}."
    found = list(statements(parse(body.encode(), "it"), titled=source.form != "rule"))
    rules = list(_rules(source, head, body, found))
    return rules, "all after its unclosed <private> tag is private." if unclosed else ""


def _rules(source: Source, head: dict[str, Any], body: str, found: list[Statement]) -> Iterator[Rule]:
    base = Rule(private=source.private, everywhere=source.everywhere, cues=_many(head, "description", split=False))
    name = _one(head, "title") or _one(head, "name")
    if source.form == "card":
        fields = file_format.card_fields(head, body)
        del fields["checks"], fields["guide"]  # they are about the repository that the file came from
        yield dataclasses.replace(base, **fields, private=base.private or is_personal(fields["text"]))
    elif "summary" in head or (
        "title" in head and not head.keys().isdisjoint(("scope", "key", "triggers", "baseline"))
    ):
        summary, texts = _one(head, "summary"), _in_context(found)
        if fingerprint(summary) not in fingerprint(joined(texts)):
            texts.insert(0, summary)
        yield from _sized(_culi_rule(base, head), texts or [name], again=name)
    elif source.form == "memory" and name:
        yield from _sized(base, _in_context(found), again=name)
    elif source.form == "definition" or (source.form == "rule" and _is_manual(_narrowed(base, source, head))):
        label = name or definition_name(source.path)
        for heading, section in groupby(found, key=lambda each: each.heading):
            lead = label if heading.lower() in ("", label.lower()) else f"{label}, {heading}"
            yield from _sized(dataclasses.replace(base, heading=heading), [each.text for each in section], lead)
    else:
        base = _narrowed(base, source, head)
        for each in found:
            if source.form != "memory" or not _points_at_sibling(each.text, source.path):
                cues = (*base.cues, each.heading) if each.heading and not each.kind else base.cues
                unheaded = naming_scope(each.text, base.paths) if each.lead and each.only_narrowed else ""
                rule = dataclasses.replace(base, cues=cues, heading=each.heading, unheaded=unheaded)
                yield from _sized(rule, [each.text], each.lead, kind=each.kind)


def definition_name(path: str) -> str:
    file = Path(path)
    return file.parent.name if file.stem.lower() in ("skill", "rule") else file.stem


def _sized(base: Rule, texts: list[str], lead: str = "", again: str = "", kind: Kind | None = None) -> Iterator[Rule]:
    """One rule, or as many as the text needs. `lead` starts each, and `again` each but the first."""
    whole = joined(texts)
    room = MAX_CARD_TEXT - len(naming_scope("", base.paths, base.language))
    if room < MAX_CARD_TEXT // 2:
        raise LearnmdError("its globs are too long to name in a card; shorten them.")
    label = (lead or again)[:_LONGEST_LABEL]
    cut = pieces(whole, room - (len(label) + 2 if label else 0))
    private = base.private or is_personal(whole)
    for number, piece in enumerate(cut, 1):
        text = f"{label}: {piece}" if label and (lead or number > 1) else piece
        yield dataclasses.replace(
            base,
            text=naming_scope(plain(text), base.paths, base.language),
            as_written=naming_scope(text, base.paths, base.language),
            heading=plain(base.heading),
            kind=kind or ("preference" if _ORDER.search(piece) else "fact"),
            private=private,
            unheaded=plain(base.unheaded) if len(cut) == 1 else "",
            key=base.key if number == 1 else "",
            note="; ".join(filter(None, [base.note, f"part {number} of {len(cut)}" if len(cut) > 1 else ""])),
            parts=frozenset(map(fingerprint, texts if len(cut) == 1 else [piece])),
        )


def _in_context(found: list[Statement]) -> list[str]:
    """For statements that stay together, so that only a ban has to be repeated."""
    return [
        f"{each.lead}: {each.text}" if each.lead and (each.lead != before or not each.only_narrowed) else each.text
        for before, each in zip(["", *(each.lead for each in found)], found, strict=False)
    ]


def _is_manual(rule: Rule) -> bool:
    """Nothing says when it applies, so its agent loaded it only when it was asked for by name."""
    return not rule.always and not rule.cues


def _points_at_sibling(text: str, path: str) -> bool:
    """A memory's index only lists the notes beside it."""
    link = _INDEX_ENTRY.match(text)
    return link is not None and os.path.isfile(os.path.join(os.path.dirname(path), link[1]))


def _narrowed(base: Rule, source: Source, head: dict[str, Any]) -> Rule:
    forced = _one(head, "alwaysapply").lower() or ("false" if source.path.lower().endswith(".mdc") else "")
    globs = () if forced == "true" else _many(head, "globs") + _many(head, "paths")
    always = source.form != "memory" and (bool(globs) or forced != "false")
    globs = tuple(glob for glob in globs if glob not in ("*", "**", "**/*"))
    if source.folder:
        globs = tuple(glob if "/" in glob else f"**/{glob}" for glob in globs) or ("**",)
        globs = tuple(f"{source.folder}/{glob}" for glob in globs)
    return dataclasses.replace(base, paths=globs, always=always)


def _culi_rule(base: Rule, head: dict[str, Any]) -> Rule:
    """Each of culi's scopes widens a card, and ours narrow it, so only a lone one carries over."""
    scopes = _many(head, "scope") + _many(head, "scopes")
    name, _, value = scopes[0].partition(":") if len(scopes) == 1 else ("", "", "")
    triggers = head.get("triggers")
    groups = triggers if isinstance(triggers, dict) else {"": triggers}
    return dataclasses.replace(
        base,
        always=_one(head, "baseline").lower() == "true",
        language=value.lower() if name == "lang" else "",
        branch=value.rpartition("@")[2] if name == "branch" else "",
        everywhere=name == "lang" or "global" in scopes,
        cues=_many(head, "title", split=False) + _many(head, "aliases"),
        triggers=tuple(trigger for group in groups for trigger in _many(groups, group)),
        key=_one(head, "key"),
        note=f"its scope was {', '.join(scopes)}" if scopes and name not in ("lang", "global") else "",
    )


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    try:
        return file_format.split_front_matter(text)
    except LearnmdError:
        # Cursor writes `globs: *.ts`, and descriptions hold bare colons: agents read both, though neither is YAML.
        match = file_format.FRONT_MATTER.match(text)
        fields = re.findall(r"^([\w-]+):(.*(?:\n[ \t]*- .*)*)", match[1], re.M) if match else []
        if not match or not fields:
            return {}, text
        if len(match[1]) > file_format.MAX_FRONT_MATTER:
            raise
        head = {name.lower(): re.sub(r"\n[ \t]*- ", ",", value).strip(" \t\"'[]") for name, value in fields}
        return head, text[match.end() :]


def _one(head: dict[str, Any], name: str) -> str:
    value = head.get(name)
    return plain_line(value) if isinstance(value, str) else ""


def _many(head: dict[str, Any], name: str, split: bool = True) -> tuple[str, ...]:
    value = head.get(name)
    if isinstance(value, str):
        value = file_format.split_list(value) if split else [value]
    items = (
        (plain_line(item).strip("\"'") for item in value if isinstance(item, str)) if isinstance(value, list) else ()
    )
    return tuple(filter(None, items))
