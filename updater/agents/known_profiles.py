"""The profiles in which learnmd is set up. Each is a file in the home, so that `uninstall` needs no store."""

import glob
import json
import os
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from updater import agents
from updater.store.home import checksum, ensure_home, folders_up, home_path, inode
from updater.store.whole_file import write_whole

_SET_UP, _PRINTED = "profiles", "printed-profiles"


@dataclass(frozen=True)
class Profile:
    agent: str
    variables: dict[str, str]  # those that choose it; none for the default one
    inode: str = field(default="", compare=False)  # of its folder when it was remembered, to know it after a move

    @property
    def is_current(self) -> bool:
        return self == current(self.agent)

    @property
    def env(self) -> Mapping[str, str]:
        """For finding its files. This process's other variables say nothing about another profile."""
        return os.environ if self.is_current else self.variables

    @property
    def folder(self) -> str:
        """What the variable for its settings names, or would name; empty if that cannot be told."""
        if not (own := agents.profiles().get(self.agent)):
            return ""
        if own.settings_variable:
            return self.variables.get(own.settings_variable, "")
        return self.variables.get(own.variable) or os.path.realpath(os.path.expanduser(own.default))

    def moved_to(self, folder: str) -> "Profile":
        return chosen_by(self.agent, self.variables | {_names(self.agent)[0]: folder})

    @property
    def is_gone(self) -> bool:
        return bool(self.folder) and not os.path.isdir(self.folder) and not self.is_current

    @property
    def setting(self) -> str:
        """How the user gets from the current profile to this one."""
        now, own = current(self.agent).variables, self.variables
        names = (name for name in _names(self.agent) if now.get(name) != own.get(name))
        return " and ".join(f"{name}={shlex.quote(own[name])}" if name in own else f"{name} unset" for name in names)


def chosen_by(agent: str, env: Mapping[str, str]) -> Profile:
    folders = {name: os.path.realpath(os.path.expanduser(env[name])) for name in _names(agent) if env.get(name)}
    return Profile(agent, folders)


def current(agent: str) -> Profile:
    return chosen_by(agent, os.environ)


def remembered(agent: str) -> list[Profile]:
    return list(_files(agent, _SET_UP).values())


def printed(agent: str) -> list[Profile]:
    """Those whose entries `init --print` gave, and which the user may yet set up by hand."""
    return list(_files(agent, _PRINTED).values())


def environments(agent: str) -> list[Mapping[str, str]]:
    """Of the current profile, and of each remembered one."""
    return [os.environ, *(each.env for each in remembered(agent) if not each.is_current)]


def remember(profile: Profile) -> None:
    _save(profile, _SET_UP)
    _delete(profile, _PRINTED)


def note_printed(profile: Profile) -> None:
    if profile not in remembered(profile.agent):
        _save(profile, _PRINTED)


def forget(profile: Profile) -> None:
    _delete(profile, _SET_UP)
    _delete(profile, _PRINTED)


def beside_default(agent: str) -> list[str]:
    """The folders that are named like the default profile's."""
    return glob.glob(f"{glob.escape(os.path.expanduser(agents.profiles()[agent].default))}[-_0-9]*")


def folder_holding(agent: str, transcript: str) -> str:
    """The profile's folder, as far as the path of one of its transcripts shows it."""
    endings = [os.sep + os.path.normpath(folder) for folder in agents.profiles()[agent].sessions]
    found = (above.removesuffix(end) for above in folders_up(transcript) for end in endings if above.endswith(end))
    return next(found, "")


def _save(profile: Profile, folder: str) -> None:
    if _names(profile.agent):
        name = f"{profile.agent}-{checksum(json.dumps(profile.variables))}.json"
        saved = {"variables": profile.variables, "inode": inode(profile.folder)}
        write_whole(os.path.join(ensure_home(folder), name), json.dumps(saved).encode(), 0o600)


def _delete(profile: Profile, folder: str) -> None:
    for path, each in _files(profile.agent, folder).items():
        if each == profile:
            path.unlink(missing_ok=True)


def _files(agent: str, folder: str) -> dict[Path, Profile]:
    found = {}
    for path in sorted(Path(home_path(folder)).glob(f"{agent}-*.json")):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # it is found again when used
            saved = json.loads(path.read_bytes())
            found[path] = Profile(agent, chosen_by(agent, saved["variables"]).variables, saved["inode"])
    return found


def _names(agent: str) -> list[str]:
    """The variables that choose a profile. The first says where its settings are."""
    own = agents.profiles().get(agent)
    return list(filter(None, (own.settings_variable, own.variable))) if own else []
