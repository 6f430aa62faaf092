-- What the user said: the sessions recorded under `path` do, or do not, belong to the workspace.
CREATE TABLE links (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    path TEXT NOT NULL,
    belongs INTEGER NOT NULL,
    PRIMARY KEY (workspace, path)
) WITHOUT ROWID;

-- What a session did in folders that are gone. Files, remotes and commits are kept as digests.
CREATE TABLE traces (
    name TEXT PRIMARY KEY REFERENCES transcripts ON DELETE CASCADE ON UPDATE CASCADE,
    stamp TEXT NOT NULL,
    traces BLOB NOT NULL  -- a list of Trace, from transcripts/traces.py
);

-- The files and commits of each workspace, as digests, to compare traces with.
CREATE TABLE inventories (
    workspace INTEGER PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    stamp TEXT NOT NULL,
    inventory BLOB NOT NULL  -- an Inventory, from transcripts/inventory.py
);

-- The sessions in lost folders that are, or may be, a workspace's. The columns are described in transcripts/claims.py.
CREATE TABLE claims (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name TEXT NOT NULL REFERENCES transcripts ON DELETE CASCADE ON UPDATE CASCADE,
    folder TEXT NOT NULL,
    top TEXT NOT NULL,
    strength INTEGER NOT NULL,
    PRIMARY KEY (name, workspace, folder)
) WITHOUT ROWID;

-- Excerpts that left the queue unmined when their folder stopped being the workspace's. They return if it does.
CREATE TABLE withdrawals (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    excerpt TEXT NOT NULL,
    PRIMARY KEY (workspace, excerpt)
) WITHOUT ROWID;
