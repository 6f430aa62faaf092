"""What a card is, and what a miner may propose."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Literal

from updater.cards.reasons import DOUBTS, Reason, sentence
from updater.checks.consent import is_on
from updater.store.home import checksum

Kind = Literal["preference", "fact"]
Status = Literal["candidate", "live", "retired", "rejected"]
# learned: by a miner. user: typed into a command. adopted: a bullet that we did not write. file: a card file.
Origin = Literal["learned", "user", "adopted", "file", "imported"]
# stale: names something that is gone. retire: a miner wants it out, and a person must agree.
Flag = Literal["", "stale", "retire"]
Action = Literal["add", "reinforce", "reword", "replace", "retire"]

KINDS: tuple[Kind, ...] = ("preference", "fact")
STATUSES: tuple[Status, ...] = ("candidate", "live", "retired", "rejected")
# A quoted statement at or above this goes live at once.
LIVE_CONFIDENCE = 0.8
# Below this, a lesson is only noted in case it comes again.
HUNCH_CONFIDENCE = 0.4
# In place of the checks that a user accepted: they said no; their yes was to other words.
DECLINED, LAPSED = "no", "lapsed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    workspace: int | None  # where it was learned; None for a card file in the home
    text: str
    kind: Kind
    status: Status = "live"
    reason: Reason = ""  # why it is not live
    reason_detail: str = ""  # what the reason refers to, such as another card
    origin: Origin = "learned"
    confirmed: bool = False  # a person approved or worded it, so no miner may reword it
    draft: bool = False  # patterns made it of a turn that a model has yet to see
    always: bool = True  # applies to every task in its scope
    private: bool = False  # never written to a tracked file
    scope: Literal["workspace", "global"] = "workspace"
    kept_here: bool = False  # the user declined to make it global
    checkout: str = ""  # if set, it applies in this checkout alone
    branch: str = ""  # a glob
    language: str = ""
    paths: tuple[str, ...] = ()  # globs
    cues: tuple[str, ...] = ()  # when it would matter, in a developer's words
    triggers: tuple[str, ...] = ()  # hand-written keywords and globs that pin it
    key: str = ""  # among cards with one key, the narrowest scope wins
    source: str = ""  # the card file or imported file that it came from
    heading: str = ""  # that it stood under in the imported file
    checks: str = ""  # JSON, in the forms of checks/format.py
    checks_wording: str = ""  # the checksum of the text for which they were made
    accepted: str = ""  # the checks that the user switched on; DECLINED or LAPSED; empty if they have not said
    guide: str = ""  # if set, the card only carries checks for a rule that this guide gives, and is never delivered
    confidence: float = 1.0
    replaces: str = ""  # the card that it overrides or, while it is a candidate, conflicts with
    flag: Flag = ""
    flag_note: str = ""
    said_at: float = field(default_factory=time.time)  # the last time a person spoke for or against it
    created_at: float = field(default_factory=time.time)
    revision: int = 1

    @property
    def why(self) -> str:
        """Its reason, for people."""
        return sentence(self.reason, self.reason_detail)

    @property
    def is_hunch(self) -> bool:
        """A miner noted it only in case it comes again."""
        return self.is_ours and self.reason in DOUBTS and 0 < self.confidence < HUNCH_CONFIDENCE

    @property
    def names_hold(self) -> bool:
        """Whether its commands, paths and URLs are known to be the user's. Some doubts can hide that they are not."""
        checked = self.reason in DOUBTS and self.reason not in ("transient", "question")
        return self.status == "live" or (self.status == "candidate" and checked)

    @property
    def is_withheld(self) -> bool:
        """Its bullet was taken out, and it is unclear whether that was meant."""
        return self.status == "candidate" and self.reason == "taken_out"

    @property
    def is_proposed(self) -> bool:
        """It would be live, had the user not asked to see it first."""
        return self.status == "candidate" and self.reason == "proposed"

    @property
    def has_checks(self) -> bool:
        """For its present wording."""
        return bool(self.checks) and self.checks_wording == checksum(self.text)

    @property
    def is_enforced(self) -> bool:
        return is_on(self.checks, self.accepted, self.checks_wording, self.text)

    @property
    def is_ours(self) -> bool:
        """No person has put their hand to it, so we may reword, evict or retire it."""
        return self.origin == "learned" and not self.confirmed


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    turn: str  # the excerpt's id; a card counts each turn once
    quote: str
    at: float
    session: str = ""
    agent: str = ""
    provider: str = ""
    transcript: str = ""
    doubt: Reason = ""  # why it is no clean statement of the card

    @property
    def is_doubted(self) -> bool:
        """By more than its being inferred."""
        return self.doubt not in ("", "inferred")


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    """One thing that a miner believes an excerpt teaches. It is not trusted until it is grounded."""

    excerpt: str
    quote: str  # verbatim from the excerpt's text
    text: str  # the bullet; may be empty for reinforce and retire
    kind: Kind
    action: Action = "add"
    card: str = ""  # the existing card that any other action is about
    contradicts: str = ""  # words of a guide
    stated: bool = True  # False: inferred, so it needs several sessions
    dictated: bool = False  # the user asked for it to be remembered
    confidence: float = 1.0
    always: bool = True
    private: bool = False
    risky: bool = False  # these two are a model's opinion, which adds to the screens and never overrules them
    credential: bool = False
    paths: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
