-- Times are seconds since the epoch. Lists are joined by newlines.
-- Every column named `workspace` follows when two workspaces turn out to be one.

CREATE TABLE workspaces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    alias TEXT NOT NULL,  -- the id that people see
    source TEXT NOT NULL
);

CREATE TABLE aliases (
    alias TEXT PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE
) WITHOUT ROWID;

-- Every checkout ever seen, so that a deleted one keeps its identity and a live one needs no call to git.
CREATE TABLE checkouts (
    root TEXT PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    source TEXT NOT NULL,
    git_dir TEXT NOT NULL,
    common_dir TEXT NOT NULL,
    stamp TEXT NOT NULL
) WITHOUT ROWID;

-- config.toml, parsed. `scope` is a workspace alias or ''; the row named '' holds the file's stamp.
CREATE TABLE settings (
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (scope, name)
) WITHOUT ROWID;

-- Small facts about a workspace, such as a warning that was already given.
CREATE TABLE marks (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name TEXT NOT NULL,
    value NOT NULL,
    PRIMARY KEY (workspace, name)
) WITHOUT ROWID;
