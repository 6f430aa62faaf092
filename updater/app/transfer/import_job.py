"""An import that a person takes a step at a time, with the merge running in the background."""

import secrets
import threading
from collections.abc import Sequence
from contextlib import closing

from updater.app.curate.dry_run import dry_run
from updater.app.transfer import merge
from updater.app.transfer.dump import named_dump
from updater.app.transfer.merge import Estimate, MergeReport
from updater.app.transfer.scan import require_rules, scan
from updater.app.transfer.stage import Staging, stage
from updater.errors import LearnmdError, in_words
from updater.store.database import Store
from updater.workspace.context import Context


class ImportJob:
    def __init__(self, ctx: Context, paths: Sequence[str]) -> None:
        """Scans, and neither stores nor sends."""
        if dump := next(filter(None, map(named_dump, paths)), None):
            raise LearnmdError(f"{dump.path} is a dump of a store; restore it with `learnmd import`.")
        self.id = secrets.token_hex(4)
        self.paths, self.scan = paths, scan(paths, ctx.settings)
        require_rules(self.scan, paths)
        self.outlook = self._outlook(ctx)
        self.offer: tuple[str, Estimate] | None = None  # a backend, and the cost that was shown for it
        self.progress = (0, 0)  # rules answered, of how many
        self.report: MergeReport | None = None
        self.error = ""
        self._merging = threading.Lock()

    @property
    def is_merging(self) -> bool:
        return self._merging.locked()

    def pending(self, ctx: Context) -> int:
        return len(merge.pending(ctx, self.scan))

    def estimate(self, ctx: Context, backend: str) -> None:
        self.offer = None
        self.offer = backend, merge.estimate(ctx, self.scan, backend)

    def start_merge(self, ctx: Context, backend: str) -> None:
        """Only at the cost that was shown, and only once for each showing."""
        offer, self.offer = self.offer, None
        if offer != (backend, merge.estimate(ctx, self.scan, backend)) or not self._merging.acquire(blocking=False):
            raise LearnmdError("That estimate is out of date, so nothing was sent; ask for the cost again.")
        self.progress, self.report, self.error = (0, self.pending(ctx)), None, ""
        threading.Thread(target=self._merge, args=(ctx.cwd, backend), daemon=True).start()

    def stage(self, ctx: Context) -> Staging:
        if self.is_merging:
            raise LearnmdError("The merge is still running; stage when it has finished.")
        return stage(ctx, self.scan)

    def _outlook(self, ctx: Context) -> Staging:
        with dry_run(ctx) as trial:
            return stage(trial, self.scan)

    def _merge(self, cwd: str, backend: str) -> None:
        def advance(done: int, total: int) -> None:
            self.progress = done, total

        try:
            with closing(Store.open()) as store:
                ctx = Context(store, cwd)
                self.report = merge.merge(ctx, self.scan, backend, advance)
                self.error = self.report.error
                self.outlook = self._outlook(ctx)
        except Exception as error:  # no caller is left to report it
            self.error = in_words(error)
        finally:
            self._merging.release()
