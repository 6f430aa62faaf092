-- The search index holds live cards only. It is plain tables, because FTS5 counts words over every workspace at once
-- and keeps the words of deleted rows.

-- Cards that are in view together: a workspace's, a checkout's own, or (with no workspace) the global ones.
CREATE TABLE shelves (
    id INTEGER PRIMARY KEY,
    workspace INTEGER REFERENCES workspaces ON DELETE CASCADE,
    checkout TEXT NOT NULL,
    size INTEGER NOT NULL DEFAULT 0
);

-- `weight` is the term's BM25 weight in that card. core/recall.py names the terms that are not words.
CREATE TABLE postings (
    shelf INTEGER NOT NULL,
    term TEXT NOT NULL,
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    weight REAL NOT NULL,
    PRIMARY KEY (shelf, term, card)
) WITHOUT ROWID;
CREATE INDEX postings_by_card ON postings (card);

CREATE INDEX cards_by_key ON cards (key) WHERE key != '';
CREATE INDEX cards_by_replaces ON cards (replaces) WHERE replaces != '';

-- A card's text and cues as an embedding model sees them: 32-bit floats of length one.
CREATE TABLE vectors (
    card TEXT PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
    model TEXT NOT NULL,
    signs BLOB NOT NULL,  -- a bit for each float, to shortlist by
    vector BLOB NOT NULL
);

-- The cards that each session was given. `agent`, `source` and `at` are those of the first time.
CREATE TABLE exposures (
    session TEXT NOT NULL,  -- the agent's own id
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    agent TEXT NOT NULL,
    source TEXT NOT NULL,  -- start, prompt, or an MCP tool
    at REAL NOT NULL,
    tokens INTEGER NOT NULL,  -- over all deliveries
    deliveries INTEGER NOT NULL DEFAULT 1,
    in_context INTEGER NOT NULL DEFAULT 1,  -- 0 after compaction or rewording: it may be delivered again
    PRIMARY KEY (session, card)
) WITHOUT ROWID;
CREATE INDEX exposures_by_card ON exposures (card);
