"""The checklist as the terminal shows it, and its keys."""

import functools
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date

from prompt_toolkit import Application
from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import (
    BufferControl,
    ConditionalContainer,
    FormattedTextControl,
    HSplit,
    Layout,
    ScrollOffsets,
    Window,
)
from prompt_toolkit.layout.processors import BeforeInput

from updater.app.curate.checklist import Item
from updater.app.curate.questions import Answer
from updater.cli.output import printable
from updater.errors import LearnmdError
from updater.store.home import short_path
from updater.units import counted

_MARKS: dict[Answer | None, tuple[str, str]] = {
    None: ("", "[ ]"),
    "approve": ("ansigreen", "[x]"),
    "both": ("ansigreen", "[x]"),
    "global": ("ansigreen", "[x]"),
    "reject": ("ansired", "[-]"),
}
_MOVES = {"up": -1, "k": -1, "down": 1, "j": 1, "pageup": -5, "pagedown": 5, "home": -(10**9), "end": 10**9}
_KEYS = "↑↓ move  space tick  n no  s skip  e reword  p private  enter see diff  q quit"
_EDITING_KEYS = "enter keep these words  esc cancel"
_INDENT = " " * 6
_LONGEST_QUOTE = 200


class Screen:
    problem = ""  # shown until the next key

    def __init__(self, items: list[Item], several: bool) -> None:
        """With `several`, each repository's items stand under its folder."""
        self.items, self.several, self.at = items, several, 0
        self._first_marks = self._marks()
        self.wording = Buffer(multiline=False)
        self.is_editing = has_focus(self.wording)
        self.list = Window(
            FormattedTextControl(self._rows, focusable=True, show_cursor=False),
            wrap_lines=True,
            get_line_prefix=lambda _, wrapped: _INDENT if wrapped else "",
            scroll_offsets=ScrollOffsets(top=2, bottom=3),
        )

    @property
    def item(self) -> Item:
        return self.items[self.at]

    def run(self) -> bool:
        """False if the user left without wanting to see the diff."""
        editor = BufferControl(self.wording, [BeforeInput("Reword: ", "bold")])
        parts = [
            _strip(FormattedTextControl(self._heading, "bold")),
            self.list,
            ConditionalContainer(_strip(editor), self.is_editing),
            _strip(FormattedTextControl(self._footer)),
        ]
        app: Application[bool] = Application(
            Layout(HSplit(parts), self.list), key_bindings=self._keys(), full_screen=True
        )
        app.ttimeoutlen = 0.05  # how long Esc waits to be the start of an arrow key
        return app.run()

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        def bind(key: str, action: Callable[[KeyPressEvent], object], editing: bool = False) -> None:
            @keys.add(key, filter=self.is_editing if editing else ~self.is_editing, eager=key == "escape")
            def handle(event: KeyPressEvent) -> None:
                self.problem = ""
                try:
                    action(event)
                except LearnmdError as error:
                    self.problem = str(error)

        for key in _MOVES:
            bind(key, self._move)
        for key in "nbgs":
            bind(key, self._answer)
        for key in "q", "c-c":
            keys.add(key, filter=~self.is_editing)(self._leave)
        bind("space", lambda _: self.item.toggle())
        bind("p", lambda _: self.item.toggle_private())
        bind("e", self._edit)
        bind("enter", lambda event: event.app.exit(result=True))
        bind("enter", self._keep_wording, editing=True)
        for key in "escape", "c-c":
            bind(key, lambda event: event.app.layout.focus(self.list), editing=True)
        return keys

    def _marks(self) -> list[tuple[object, ...]]:
        return [(item.answer, item.text, item.private) for item in self.items]

    def _leave(self, event: KeyPressEvent) -> None:
        if event.is_repeat or self._marks() == self._first_marks:
            event.app.exit(result=False)
        self.problem = "Leaving drops your marks and wordings. Press that key again to leave."

    def _move(self, event: KeyPressEvent) -> None:
        self.at = min(max(self.at + _MOVES[event.key_sequence[0].key], 0), len(self.items) - 1)

    def _answer(self, event: KeyPressEvent) -> None:
        answers: dict[str, Answer | None] = {"n": "reject", "b": "both", "g": "global", "s": None}
        if (answer := answers[event.data]) in (None, *self.item.answers):
            self.item.answer = answer

    def _edit(self, event: KeyPressEvent) -> None:
        self.wording.reset(Document(_one_line(self.item.text)))
        event.app.layout.focus(self.wording)

    def _keep_wording(self, event: KeyPressEvent) -> None:
        if self.wording.text != _one_line(self.item.text):
            self.item.reword(self.wording.text, self.items)
        event.app.layout.focus(self.list)

    def _heading(self) -> str:
        marks = Counter(_MARKS[item.answer][1] for item in self.items)
        tally = f"{marks['[x]']:,} yes, {marks['[-]']:,} no, {marks['[ ]']:,} left for later"
        return f"{counted(len(self.items), 'rule')}, the most repeated first: {tally}\n"

    def _footer(self) -> StyleAndTextTuples:
        others = [
            f"  {answer[0]} {label}" for answer, label in self.item.answers.items() if answer in ("both", "global")
        ]
        keys = _EDITING_KEYS if self.is_editing() else _KEYS + "".join(others)
        return [("ansired", f"{printable(self.problem)}\n"), ("ansicyan", keys)]

    def _rows(self) -> StyleAndTextTuples:
        rows: StyleAndTextTuples = []
        for place, item in enumerate(self.items):
            if self.several and (not place or item.ctx is not self.items[place - 1].ctx):
                rows.append(("bold underline", f"{printable(short_path(item.ctx.checkout.root))}\n"))
            is_current = place == self.at
            rows += [("", "> " if is_current else "  "), _MARKS[item.answer]]
            rows.append(("bold" if is_current else "", f" {_wrapped(item.text)}\n"))
            rows += [("[SetCursorPosition]", "")] * is_current
            rows += [(style, f"{_INDENT}{_wrapped(line)}\n") for style, line in _details(item)]
        return rows


def _strip(control: BufferControl | FormattedTextControl) -> Window:
    return Window(control, wrap_lines=True, dont_extend_height=True)


def _details(item: Item) -> Iterator[tuple[str, str]]:
    question, quote, card = item.question, item.quote, item.question.card
    facts = [f"said in {counted(item.sessions, 'session')}" if item.sessions else ""]
    facts += ["private" if item.private else "", "in every project" if card.scope == "global" else ""]
    if quote and item.sessions:
        words = quote.quote if len(quote.quote) <= _LONGEST_QUOTE else f"{quote.quote[:_LONGEST_QUOTE]}…"
        facts.append(f"{date.fromtimestamp(quote.at)}: “{words}”")
    if any(facts):
        yield "dim", " · ".join(filter(None, facts))
    if item.why:
        yield "ansiyellow", item.why
    yield from (("dim", f"stops {each}") for each in question.stops)
    yield from (("dim", each) for each in question.breaches)
    if question.rival:
        yield "ansiyellow", f"{'against' if question.topic == 'conflict' else 'or'}: “{question.rival.text}”"
    if question.topic != "candidate" and not (question.is_sure and item.answer == "approve"):
        means = f"yes: {item.answers['approve']}; no: {item.answers['reject']}"
        yield "dim", f"you chose: {item.answers[item.answer]}" if item.answer else means


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _wrapped(text: str) -> str:
    """Between words. The window would break a line at any letter."""
    return f"\n{_INDENT}".join(_lines(text, max(get_app().output.get_size().columns - len(_INDENT) - 1, 10)))


@functools.cache  # every key draws every row again
def _lines(text: str, width: int) -> list[str]:
    return textwrap.wrap(_one_line(text), width, break_on_hyphens=False)
