"""The SQLite database: connection, transactions and migrations."""

from __future__ import annotations

import os

from updater import internals
from updater.errors import LearnmdError
from updater.store.home import ensure_home, home_path, inode, store_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Iterable, Sequence
    from sqlite3 import Row
    from typing import Any
else:
    sqlite3 = internals.sqlite()

# Version N is reached by running every file in migrations/N. A released folder is never edited.
SCHEMA_VERSION = 2
MIGRATIONS = os.path.join(os.path.dirname(__file__), "migrations")
# The first with RETURNING and DROP COLUMN.
LEAST_SQLITE = (3, 35)
# In the home: the folder of backups, and a file that is there while one is being put in the store's place.
BACKUPS, RESTORING = "store-backups", "restoring"


class DamageError(sqlite3.DatabaseError):
    """Damage that SQLite itself does not raise."""


def is_damage(error: BaseException) -> bool:
    """Whether the file's contents are at fault, rather than the disk, a lock or a statement."""
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return True
    return isinstance(error, DamageError) or str(error) == "unsupported file format"


def require_sqlite() -> None:
    if tuple(map(int, sqlite3.sqlite_version.split("."))) < LEAST_SQLITE:
        raise LearnmdError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and learnmd needs {LEAST_SQLITE[0]}.{LEAST_SQLITE[1]} "
            "or later; install learnmd with a newer Python, as `uv tool install --managed-python` does."
        )


class Store:
    def __init__(self, path: str, patience: float = 30.0) -> None:
        """Open the database, waiting up to `patience` seconds whenever another process is writing."""
        require_sqlite()
        self.path = path
        self.is_scratch = path != store_path()  # nothing outside it may change on its account
        # What to do once the open transaction has committed. A name keeps each from being done twice.
        self.after_commit: dict[str, Callable[[], None]] = {}
        self._inode = inode(path)
        self.db = sqlite3.connect(path, timeout=patience, isolation_level=None)
        self.db.row_factory = sqlite3.Row
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    @classmethod
    def open(cls, patience: float = 30.0) -> Store:
        ensure_home()
        return cls(store_path(), patience)

    def close(self) -> None:
        self.db.close()

    def run(self, sql: str, *values: object) -> int:
        """Run a statement and return the number of rows that it changed."""
        return self.db.execute(sql, values).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        return self.db.executemany(sql, rows).rowcount

    def rows(self, sql: str, *values: object) -> list[Row]:
        return self.db.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> Row | None:
        rows = self.rows(sql, *values)
        return rows[0] if rows else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, values)]

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return None if row is None else row[0]

    def transaction(self) -> _Transaction:
        """All or nothing. Transactions nest; the outermost takes the write lock at once."""
        return _Transaction(self)

    def if_idle(self, write: Callable[[], object]) -> None:
        """For a write that can be done without: it is skipped if the store is busy, read-only or full."""
        patience = self.value("PRAGMA busy_timeout")
        self.run("PRAGMA busy_timeout = 0")
        try:
            write()
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_IOERR")):
                raise
        finally:
            self.run(f"PRAGMA busy_timeout = {patience}")

    def redirect(self, parent: str, old: int | str, new: int | str) -> None:
        """Point every foreign key to one row at another, as ON UPDATE CASCADE would if two rows could become one."""
        references = """SELECT t.name, k."from" FROM sqlite_schema t JOIN pragma_foreign_key_list(t.name) k
                        WHERE t.type = 'table' AND k."table" = ?"""
        for table, column in self.rows(references, parent):
            self.run(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", new, old)

    def restored_at(self) -> float:
        """When this store took the place of a damaged one; 0 if it never did."""
        return float(self.value("SELECT coalesce(max(at), 0) FROM restorations"))

    def check_in_place(self) -> None:
        """Refuse to go on with a file that has been set aside, where writes would be lost."""
        if self.is_scratch:
            return
        self._inode = self._inode or inode(self.path)
        if os.path.exists(home_path(RESTORING)) or inode(self.path) != self._inode:
            raise DamageError("the database was being restored")

    def _prepare(self) -> None:
        # secure_delete: mined turns and forgotten quotes must not linger in free pages.
        self.db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        version = self.value("PRAGMA user_version")
        self.check_in_place()
        # To SQLite, a file that was cut to nothing is a new database.
        if not version and not self.is_scratch and os.path.isdir(home_path(BACKUPS)):
            raise DamageError("the database is empty")
        if version != SCHEMA_VERSION:
            self._migrate()

    def _migrate(self) -> None:
        from updater.store import schema_1

        self.db.create_function("schema_1_reason", 2, lambda sentence, part: schema_1.reason(sentence)[part])
        self.use_wal()
        with self.transaction():
            found = self.value("PRAGMA user_version")
            if found > SCHEMA_VERSION:
                raise LearnmdError(f"{self.path} was written by a newer learnmd (schema {found}); upgrade learnmd.")
            for version in range(found + 1, SCHEMA_VERSION + 1):
                folder = os.path.join(MIGRATIONS, f"{version:03}")
                for name in sorted(os.listdir(folder)):
                    # executescript would commit, so statements run one by one.
                    statement = ""
                    with open(os.path.join(folder, name), encoding="utf-8") as script:
                        for line in script:
                            statement += line
                            if sqlite3.complete_statement(statement):
                                self.run(statement)
                                statement = ""
            self.run(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def use_wal(self) -> None:
        """Switching mode ignores the busy timeout, so processes that create the store together take turns here."""
        import time

        deadline = time.monotonic() + self.value("PRAGMA busy_timeout") / 1000
        while True:
            try:
                self.value("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


class _Transaction:
    def __init__(self, store: Store) -> None:
        self.store, self.db = store, store.db

    def __enter__(self) -> None:
        self.nested = self.db.in_transaction
        if not self.nested:
            self.store.check_in_place()
            self.store.after_commit = {}
        self.db.execute("SAVEPOINT nested" if self.nested else "BEGIN IMMEDIATE")

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if not self.db.in_transaction:  # a full disk rolls back by itself
            return
        if failure:
            self.db.execute("ROLLBACK TO nested" if self.nested else "ROLLBACK")
        if self.nested:
            self.db.execute("RELEASE nested")
        elif not failure:
            self.db.execute("COMMIT")
            for action in self.store.after_commit.values():
                action()
