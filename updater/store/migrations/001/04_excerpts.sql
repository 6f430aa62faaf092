-- The queue. A mined excerpt keeps its row, without its text, so that history copied by a fork counts once.
CREATE TABLE excerpts (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    before TEXT NOT NULL,
    at REAL NOT NULL,
    transcript TEXT NOT NULL,
    session TEXT NOT NULL,
    agent TEXT NOT NULL,
    provider TEXT NOT NULL,
    cwd TEXT NOT NULL,
    files TEXT NOT NULL,
    named INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'failed', 'done')),
    local_pass INTEGER NOT NULL DEFAULT 0,
    model_pass INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    failure TEXT NOT NULL DEFAULT '',
    leased_until REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (workspace, id)
);
CREATE INDEX excerpts_by_state ON excerpts (workspace, state, at);
