"""What an agent's package may provide, besides its reader. Each is one object, in the module of that name."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence
    from typing import Literal

    from updater.agents.hook_protocol import Event, Payload, Reply
    from updater.agents.wiring.parts import Part
    from updater.mining.model.backend import Backend, Choice

    Env = Mapping[str, str]  # the variables that choose a profile, and perhaps others
    Form = Literal["instructions", "rule", "definition", "memory"]


class Hooks:
    """`HOOKS`, in hooks.py."""

    def __init__(
        self,
        parse: Callable[[Payload], Event | None],  # None for what is of no interest, such as a subagent's events
        render: Callable[[Event, Reply], Payload],  # nothing is printed for an empty object
        max_characters: int,  # the most injected text that reaches the model whole
        # For an agent that also runs other agents' hooks. It is asked about the payloads that those refuse.
        is_host: Callable[[Payload], bool] = lambda payload: False,
        sigil: str = "/",  # what the user types before a command's name
        model_reads_answers: bool = False,  # the answer to a command enters the conversation
    ) -> None:
        self.parse, self.render, self.max_characters, self.is_host = parse, render, max_characters, is_host
        self.sigil, self.model_reads_answers = sigil, model_reads_answers


class Instructions:
    """`INSTRUCTIONS`, in instructions.py. A guide is given as the folder that it speaks for, and its path."""

    def __init__(
        self,
        # Given a session's folder, the checkout's root and a guide at or above that folder: empty if the session will
        # load every learned bullet in it. In doubt it gives a reason, and they are injected.
        why_not_loaded: Callable[[str, str, str, str], str] = lambda cwd, root, folder, path: "",
        remedy: str = "",  # for `doctor`
        # Given a guide: the agent's own file beside it that hides it, and the line that would import it there.
        missing_import: Callable[[str, str], tuple[str, str] | None] = lambda folder, path: None,
    ) -> None:
        self.why_not_loaded, self.remedy, self.missing_import = why_not_loaded, remedy, missing_import


class Install:
    """`INSTALL`, in install.py. It only declares; wiring/changes.py shows, makes and takes back the changes."""

    def __init__(
        self,
        programs: Sequence[str],  # any of them on PATH shows that the agent is installed
        home: Callable[..., str],  # and so does this folder; it takes `env` if the agent has profiles
        wanted: Callable[[Env], list[Part]],  # wiring/usual.py builds the common ones
        next_step: str = "",  # what the user must still do after `init`
        last_step: str = "",  # and after `uninstall`
        # Given a checkout's root: the reason and the fix, if the agent will not run hooks that are in place.
        why_hooks_idle: Callable[[str, Env], tuple[str, str] | None] = lambda root, env: None,
    ) -> None:
        self.programs, self.home, self.wanted = programs, home, wanted
        self.next_step, self.last_step, self.why_hooks_idle = next_step, last_step, why_hooks_idle


class ProgramBackend:
    """`BACKEND`, in backend.py: the agent's own program, run once as a model."""

    def __init__(
        self,
        name: str,
        program: str,
        connect: Callable[[Choice], Backend | None],  # None if it cannot reach the chosen provider
        place: Callable[[str], str],  # where the text of a session with that recorded provider went
        hosted: Collection[str],  # the places that are large vendors
    ) -> None:
        self.name, self.program, self.connect, self.place, self.hosted = name, program, connect, place, hosted


class Profiles:
    """`PROFILES`, in profiles.py: how one person keeps several logins apart, each in a folder."""

    def __init__(
        self,
        variable: str,  # names the folder
        default: str,
        sessions: Sequence[str],  # where in it the transcripts are
        elsewhere: Callable[[Env], list[str]] | None = None,  # the other folders and files that its reader looks in
        settings_variable: str = "",  # if another variable says where the settings are
    ) -> None:
        self.variable, self.default, self.sessions = variable, default, sessions
        self.elsewhere, self.settings_variable = elsewhere, settings_variable


class Guidance:
    """`GUIDANCE`, in guidance.py: where the agent keeps what it has been told, for `import`."""

    def __init__(
        self,
        files: Mapping[str, Form],  # by glob
        memory_folder: Callable[[str], str] | None = None,  # for a checkout's root
    ) -> None:
        self.files, self.memory_folder = files, memory_folder
