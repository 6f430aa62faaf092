-- When an aspect of a card was decided, where the log cannot tell: on another machine, or by a command that
-- found the card as it wanted it.
CREATE TABLE decisions (
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    aspect TEXT NOT NULL,  -- from app/transfer/aspects.py
    at REAL NOT NULL,
    last_event INTEGER NOT NULL,  -- the log up to here is accounted for
    run INTEGER REFERENCES runs ON DELETE SET NULL
);
CREATE INDEX decisions_by_card ON decisions (card);
CREATE INDEX decisions_by_run ON decisions (run);

-- The ids that a card has on other machines.
CREATE TABLE other_ids (
    id TEXT NOT NULL,
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    PRIMARY KEY (card, id)
) WITHOUT ROWID;

-- Every id of each card that `forget` has erased, so that no dump brings it back.
CREATE TABLE forgotten (
    id TEXT PRIMARY KEY,
    at REAL NOT NULL
) WITHOUT ROWID;
