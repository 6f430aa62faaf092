-- `turns` only grows. `learned` and `read` are what it was when the last good run, and the last quick pass, began.
CREATE TABLE cadence (
    workspace INTEGER PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    turns INTEGER NOT NULL DEFAULT 0,
    learned INTEGER NOT NULL DEFAULT 0,
    read INTEGER NOT NULL DEFAULT 0,
    last_run REAL NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,  -- runs begun since one succeeded
    attempted_at REAL NOT NULL DEFAULT 0,
    reading_since REAL NOT NULL DEFAULT 0,  -- 0 unless a quick pass is under way
    trial_since REAL NOT NULL DEFAULT 0
);

-- The sessions that hooks have heard from. The columns are described in core/sessions.py.
CREATE TABLE sessions (
    agent TEXT NOT NULL,
    id TEXT NOT NULL,
    seen_at REAL NOT NULL,
    event TEXT NOT NULL,
    owed TEXT NOT NULL DEFAULT 'start' CHECK (owed IN ('', 'start', 'compacted')),
    turn TEXT NOT NULL DEFAULT '' CHECK (turn IN ('', 'human', 'machine')),
    subagents INTEGER,
    loaded TEXT,
    edition TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (agent, id)
) WITHOUT ROWID;

-- Events that must take effect once, however often they are delivered.
CREATE TABLE handled (
    event TEXT PRIMARY KEY,
    at REAL NOT NULL
) WITHOUT ROWID;

-- Lines for the user, until a hook can show them.
CREATE TABLE notices (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    text TEXT NOT NULL
);

-- What a checkout looked like when a sync last began.
CREATE TABLE looks (
    checkout TEXT PRIMARY KEY,
    at REAL NOT NULL,
    folders TEXT NOT NULL,  -- those that may hold card files
    stamps TEXT NOT NULL,
    edited TEXT NOT NULL  -- the stamps of card files that had been edited in place
) WITHOUT ROWID;
