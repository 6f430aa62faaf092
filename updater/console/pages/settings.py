"""Settings."""

from starlette.responses import Response

from updater.app.setup import config
from updater.console.memory import Notice
from updater.console.visit import Visit
from updater.safety.redaction import redact
from updater.workspace.context import Context
from updater.workspace.settings import SETTINGS, config_path

# Each field has a hidden twin that holds what the page showed, so that only what the user changed is saved.
_SHOWN = "shown."


def show(visit: Visit) -> Response:
    revision, here_only = config.revision(), visit.text("scope") == "workspace"
    rows = {each["name"]: each for each in config.current(visit.ctx, everywhere=not here_only)}
    return visit.page(
        "settings",
        here_only=here_only,
        revision=revision,
        path=config_path(),
        definitions=SETTINGS,
        safe=[rows[name] | {"text": str(rows[name]["value"]).lower()} for name in config.SAFE],
        others=[each | {"text": _text(each["value"])} for name, each in rows.items() if name not in config.SAFE],
        general={each["name"]: _text(each["value"]) for each in config.current(visit.ctx, everywhere=True)},
        overrides={
            name: [(each, _text(getattr(each.settings, name))) for each in _overriding(visit, name)] for name in rows
        },
    )


def save(visit: Visit) -> Response:
    here_only, unsaved = visit.text("scope") == "workspace", {}
    sent = {name: visit.text(name) for name in SETTINGS if name in visit.form}
    values: dict[str, str | None] = {name: text for name, text in sent.items() if text != visit.text(_SHOWN + name)}
    if reset := visit.text("reset"):
        values, unsaved = {reset: None}, {name: text for name, text in visit.typed().items() if name != reset}
    if not values:
        return visit.go(Notice("Nothing had changed."))
    undo = config.save_safe(visit.ctx, values, here_only, visit.text("revision"))
    names = ", ".join(f"`{name}`" for name in values)
    headline = (
        f"{'Reset' if reset else 'Saved'} {names} for {f'{visit.name()} only' if here_only else 'every workspace'}."
    )
    return visit.did(headline, undo, unsaved)


def _overriding(visit: Visit, name: str) -> list[Context]:
    return [each for each in visit.workspaces if name in each.settings.own]


def _text(value: object) -> str:
    """A server's address may hold a password."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return redact(", ".join(value) if isinstance(value, tuple) else str(value))


ROUTES = {("GET", "settings"): show, ("POST", "settings"): save}
