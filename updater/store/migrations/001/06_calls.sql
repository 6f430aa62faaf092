-- Every model call, from any workspace. The row is written before the call, at the most that it could cost.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    backend TEXT NOT NULL,
    model TEXT NOT NULL,
    history INTEGER NOT NULL,  -- an automatic run spent it on old turns
    cost REAL NOT NULL  -- dollars; 0 where calls are not metered
);
CREATE INDEX calls_by_time ON calls (at);

-- A backend that automatic runs leave alone for a while, after a login, limit or network error.
CREATE TABLE backoffs (
    backend TEXT PRIMARY KEY,
    failures INTEGER NOT NULL,
    until REAL NOT NULL,
    reason TEXT NOT NULL
) WITHOUT ROWID;

-- A batch that the running agent was given to answer itself.
CREATE TABLE leases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    until REAL NOT NULL,
    batch TEXT NOT NULL  -- JSON: what the prompt's short ids stand for
);
