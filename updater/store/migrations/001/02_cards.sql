-- The columns are described on the classes in cards/model.py.

CREATE TABLE cards (
    id TEXT PRIMARY KEY,
    workspace INTEGER REFERENCES workspaces ON DELETE CASCADE,
    text TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('preference', 'fact')),
    status TEXT NOT NULL CHECK (status IN ('candidate', 'live', 'retired', 'rejected')),
    reason TEXT NOT NULL,
    origin TEXT NOT NULL,
    confirmed INTEGER NOT NULL,
    always INTEGER NOT NULL,
    private INTEGER NOT NULL,
    scope TEXT NOT NULL CHECK (scope IN ('workspace', 'global')),
    checkout TEXT NOT NULL,
    branch TEXT NOT NULL,
    language TEXT NOT NULL,
    paths TEXT NOT NULL,
    cues TEXT NOT NULL,
    triggers TEXT NOT NULL,
    key TEXT NOT NULL,
    source TEXT NOT NULL,
    confidence REAL NOT NULL,
    replaces TEXT NOT NULL,
    flag TEXT NOT NULL,
    flag_note TEXT NOT NULL,
    said_at REAL NOT NULL,
    created_at REAL NOT NULL,
    revision INTEGER NOT NULL
);
CREATE INDEX cards_by_workspace ON cards (workspace, status);
CREATE INDEX cards_by_scope ON cards (scope) WHERE scope = 'global';

CREATE TABLE evidence (
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    turn TEXT NOT NULL,
    quote TEXT NOT NULL,
    at REAL NOT NULL,
    session TEXT NOT NULL,
    agent TEXT NOT NULL,
    provider TEXT NOT NULL,
    transcript TEXT NOT NULL,
    seen_at REAL NOT NULL,
    PRIMARY KEY (card, turn)
) WITHOUT ROWID;
CREATE INDEX evidence_by_turn ON evidence (turn);

-- Every wording that a card has had, so that an old bullet on another branch is still known.
CREATE TABLE wordings (
    fingerprint TEXT NOT NULL,
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    PRIMARY KEY (card, fingerprint)
) WITHOUT ROWID;
CREATE INDEX wordings_by_fingerprint ON wordings (fingerprint);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    checkout TEXT NOT NULL,
    trigger TEXT NOT NULL,  -- learn, auto, quick, or the command that changed cards
    started_at REAL NOT NULL,
    finished_at REAL,
    error TEXT NOT NULL DEFAULT '',
    patch TEXT,  -- JSON: how to turn AGENTS.md back
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_workspace ON runs (workspace, id);

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    run INTEGER REFERENCES runs ON DELETE SET NULL,
    at REAL NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    before TEXT NOT NULL,  -- JSON: the changed fields only
    after TEXT NOT NULL
);
CREATE INDEX events_by_card ON events (card);
CREATE INDEX events_by_run ON events (run);

-- Card files as last read. `checkout` is '' for those in the home.
CREATE TABLE card_files (
    path TEXT PRIMARY KEY,
    checkout TEXT NOT NULL,
    stamp TEXT NOT NULL,
    problem TEXT NOT NULL
) WITHOUT ROWID;
