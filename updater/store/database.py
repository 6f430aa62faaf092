"""The SQLite database: connection, transactions and migrations."""

from __future__ import annotations

import os

# The sqlite3 package re-exports this module after importing datetime and collections, which the hook cannot afford.
from _sqlite3 import DatabaseError, Row, connect

from updater.errors import LearnmdError
from updater.store.home import ensure_home, home_path, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

# Version N is reached by running every file in migrations/N. A released folder is never edited.
SCHEMA_VERSION = 2
MIGRATIONS = os.path.join(os.path.dirname(__file__), "migrations")
FILE_NAME = "learnmd.db"
# In the home: the folder of backups, and a file that is there while one is being put in the store's place.
BACKUPS, RESTORING = "store-backups", "restoring"


class DamageError(DatabaseError):
    """Damage that SQLite itself does not raise."""


def is_damage(error: BaseException) -> bool:
    """Whether the file's contents are at fault, rather than the disk, a lock or a statement."""
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return True
    return isinstance(error, DamageError) or str(error) == "unsupported file format"


def store_path() -> str:
    return home_path(FILE_NAME)


class Store:
    def __init__(self, path: str, patience: float = 30.0) -> None:
        """Open the database, waiting up to `patience` seconds whenever another process is writing."""
        self.path = path
        self._inode = _inode(path) if path == store_path() else None
        self.db = connect(path, timeout=patience, isolation_level=None)
        self.db.row_factory = Row
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    @classmethod
    def open(cls, patience: float = 30.0) -> Store:
        ensure_home()
        return cls(store_path(), patience)

    def scratch_copy(self) -> Store:
        """A copy whose changes are thrown away, for dry runs and previews."""
        copy = Store("")
        self.db.backup(copy.db)
        return copy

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

    def restored_at(self) -> float:
        """When this store took the place of a damaged one; 0 if it never did."""
        return float(self.value("SELECT coalesce(max(at), 0) FROM restorations"))

    def check_in_place(self) -> None:
        """Refuse to go on with a file that has been set aside, where writes would be lost."""
        if self._inode is None:
            return
        self._inode = self._inode or _inode(self.path)
        if os.path.exists(home_path(RESTORING)) or _inode(self.path) != self._inode:
            raise DamageError("the database was being restored")

    def _prepare(self) -> None:
        # secure_delete: mined turns and forgotten quotes must not linger in free pages.
        self.db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        version = self.value("PRAGMA user_version")
        self.check_in_place()
        # To SQLite, a file that was cut to nothing is a new database.
        if not version and self._inode is not None and os.path.isdir(home_path(BACKUPS)):
            raise DamageError("the database is empty")
        if version != SCHEMA_VERSION:
            self._migrate()

    def _migrate(self) -> None:
        from _sqlite3 import complete_statement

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
                            if complete_statement(statement):
                                self.run(statement)
                                statement = ""
            self.run(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def use_wal(self) -> None:
        """Switching mode ignores the busy timeout, so processes that create the store together take turns here."""
        import time
        from _sqlite3 import OperationalError

        deadline = time.monotonic() + self.value("PRAGMA busy_timeout") / 1000
        while True:
            try:
                self.value("PRAGMA journal_mode = WAL")
                return
            except OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


def _inode(path: str) -> str:
    return stamp(path).partition(":")[0]


class _Transaction:
    def __init__(self, store: Store) -> None:
        self.store, self.db = store, store.db

    def __enter__(self) -> None:
        self.nested = self.db.in_transaction
        if not self.nested:
            self.store.check_in_place()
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
