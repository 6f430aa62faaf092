-- What hooks need from one event to the next is in files of the home, so that they do not open the store.
DROP TABLE settings;
DROP TABLE notices;
DROP TABLE looks;
DELETE FROM handled;  -- from here on, the ids of the journal entries that have been taken in
ALTER TABLE cadence DROP COLUMN reading_since;
ALTER TABLE exposures DROP COLUMN in_context;

CREATE TABLE seen AS SELECT agent, id, seen_at, event FROM sessions;
DROP TABLE sessions;
-- The sessions that hooks have heard from.
CREATE TABLE sessions (
    agent TEXT NOT NULL,
    id TEXT NOT NULL,
    seen_at REAL NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (agent, id)
) WITHOUT ROWID;
INSERT INTO sessions SELECT * FROM seen;
DROP TABLE seen;

-- Each checkout as its last sync found it.
CREATE TABLE looks (
    checkout TEXT PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    look TEXT NOT NULL  -- JSON: a Look, from workspace/freshness.py
) WITHOUT ROWID;

-- One row, which changes with whatever a snapshot is made from.
CREATE TABLE revision (
    number INTEGER NOT NULL
);
INSERT INTO revision VALUES (random());
