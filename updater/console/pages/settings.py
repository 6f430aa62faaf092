"""Settings."""

from starlette.responses import Response

from updater.app.setup import config
from updater.console.visit import Notice, Visit
from updater.safety.redaction import redact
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
        overridden={each["name"] for each in config.current(visit.ctx) if each["from"] == "this workspace"},
    )


def save(visit: Visit) -> Response:
    sent = {name: visit.text(name) for name in SETTINGS if name in visit.form}
    values: dict[str, str | None] = {name: text for name, text in sent.items() if text != visit.text(_SHOWN + name)}
    if name := visit.text("reset"):
        values[name] = None
    if not values:
        return visit.go(Notice("Nothing had changed."))
    config.save_safe(visit.ctx, values, visit.text("scope") == "workspace", visit.text("revision"))
    return visit.go(Notice(f"Saved {', '.join(f'`{name}`' for name in values)}."))


def _text(value: object) -> str:
    """A server's address may hold a password."""
    return redact(", ".join(value) if isinstance(value, tuple) else str(value))


ROUTES = {("GET", "settings"): show, ("POST", "settings"): save}
