"""Choosing a backend for each waiting excerpt."""

import dataclasses
from dataclasses import dataclass

from updater import agents
from updater.app.learn import profiles
from updater.mining.model.api import anthropic, ollama, openai
from updater.mining.model.audience import Audience, Source
from updater.mining.model.backend import Backend, Choice
from updater.workspace.context import Context
from updater.workspace.programs import find_program

_APIS = {anthropic.NAME: anthropic.connect, openai.NAME: openai.connect, ollama.NAME: ollama.connect}


@dataclass(frozen=True)
class Route:
    """One backend, and the sessions of one agent that it will mine."""

    backend: Backend
    audience: Audience
    sources: frozenset[Source]


def foreign_to(ctx: Context, name: str, by_hook: bool) -> frozenset[Source]:
    """The other profiles' sources that this run may not send. A hook's backend may be named in its profile alone."""
    if by_hook or name in ("auto", "agent"):
        return profiles.foreign(ctx)
    agent = next((agent for agent, own in agents.backends().items() if own.name == name), "")
    return profiles.foreign(ctx, agent) if agent else frozenset()


def find_routes(
    ctx: Context, name: str, sources: list[Source], foreign: frozenset[Source], session_agent: str
) -> list[Route]:
    """Under `auto`, a source that no backend can safely reach is in no route."""
    groups: dict[tuple[str, Backend, Audience], set[Source]] = {}
    named = named_backend(ctx, name, session_agent) if sources and name != "auto" else None
    for source in sources:
        if named:
            key = source.agent, named, Audience(named=True, foreign=foreign)
        elif backend := _own_backend(ctx, source, session_agent):
            key = source.agent, backend, _audience(ctx, source, foreign)
        else:
            continue
        groups.setdefault(key, set()).add(source)
    return [Route(backend, audience, frozenset(group)) for (_, backend, audience), group in groups.items()]


def named_backend(ctx: Context, name: str, session_agent: str = "") -> Backend:
    """`session_agent` is the agent from whose session this process was started, if any."""
    choice = _choice(ctx, name)
    for agent, own in agents.backends().items():
        if own.name == name:
            backend = own.connect(dataclasses.replace(choice, in_session=agent == session_agent))
            assert backend, "only a choice of provider can be out of reach"
            return backend
    return _APIS[name](choice)


def session_audience(ctx: Context, agent: str) -> Audience:
    """What the session that started this process may be shown, when the user has not chosen it as the backend."""
    foreign, known = profiles.foreign(ctx), "SELECT DISTINCT agent, provider, profile FROM excerpts WHERE agent = ?"
    served = [Source(*row) for row in ctx.store.rows(known, agent) if _own_backend(ctx, Source(*row), agent)]
    if not served:
        return Audience(foreign=foreign)
    return dataclasses.replace(_audience(ctx, served[0], foreign), own=frozenset(served))


def _own_backend(ctx: Context, source: Source, session_agent: str) -> Backend | None:
    own = agents.backends().get(source.agent)
    if own is None or source.profile != profiles.current(source.agent) or not find_program(own.program):
        return None
    in_session = source.agent == session_agent
    return own.connect(dataclasses.replace(_choice(ctx, "auto"), provider=source.provider, in_session=in_session))


def _choice(ctx: Context, name: str) -> Choice:
    settings = ctx.settings
    # They were set for the configured backend: `--backend` must not carry its key to another vendor.
    if settings.backend not in (name, "auto", "local", "none"):
        return Choice(timeout=settings.model_timeout)
    return Choice(
        timeout=settings.model_timeout, model=settings.model, base_url=settings.base_url, key_file=settings.key_file
    )


def _audience(ctx: Context, served: Source, foreign: frozenset[Source]) -> Audience:
    select = "SELECT agent, provider, '' FROM evidence UNION SELECT agent, provider, profile FROM excerpts"
    rows = ctx.store.rows(select)
    own, hosted = set(), set()
    for source in (Source(*row) for row in rows):
        if backend := agents.backends().get(source.agent):
            place = backend.place(source.provider)
            if source == served._replace(provider=source.provider) and place == backend.place(served.provider):
                own.add(source)
            if place in backend.hosted:
                hosted.add(source)
    return Audience(own=frozenset(own), hosted=frozenset(hosted), foreign=foreign)
