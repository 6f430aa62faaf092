"""The one kind of dry run: the real use case, on a copy of the store. What writes outside it asks `is_dry_run`."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager

from updater.store.database import Store
from updater.workspace.context import Context


@contextmanager
def dry_run(ctx: Context, about: Collection[str] | None = None) -> Iterator[Context]:
    """With `about`, only those cards will be changed, which spares comparing all the others with AGENTS.md."""
    with closing(Store("")) as copy:
        ctx.store.db.backup(copy.db)
        trial = Context(copy, ctx.cwd, ctx.checkout, ctx.settings)
        trial.about = about
        yield trial
