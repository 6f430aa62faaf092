-- AGENTS.md as we last saw or left it in each checkout.
CREATE TABLE baselines (
    checkout TEXT PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    head TEXT NOT NULL,
    branch TEXT NOT NULL,
    stash TEXT NOT NULL,
    reflog INTEGER NOT NULL,  -- the size of HEAD's log
    stamp TEXT NOT NULL,
    journal TEXT  -- JSON: a write that may or may not have reached the file
) WITHOUT ROWID;

CREATE TABLE placements (
    checkout TEXT NOT NULL REFERENCES baselines ON DELETE CASCADE,
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    place TEXT NOT NULL CHECK (place IN ('preference', 'fact', 'prose', 'absent')),
    position INTEGER NOT NULL,
    text TEXT NOT NULL,
    held INTEGER NOT NULL,  -- git or a wipe undid our last state: leave it be until review
    PRIMARY KEY (checkout, card)
) WITHOUT ROWID;
CREATE INDEX placements_by_card ON placements (card);

-- Each card as it last reached any checkout. An automatic run writes only what differs from this.
CREATE TABLE published (
    card TEXT PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,  -- '' once its bullet has been taken out
    since REAL NOT NULL  -- when it was put in, or taken out
) WITHOUT ROWID;
