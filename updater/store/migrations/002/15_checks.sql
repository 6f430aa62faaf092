ALTER TABLE cards ADD COLUMN checks TEXT NOT NULL DEFAULT '';
ALTER TABLE cards ADD COLUMN checks_wording TEXT NOT NULL DEFAULT '';
ALTER TABLE cards ADD COLUMN accepted TEXT NOT NULL DEFAULT '';
ALTER TABLE cards ADD COLUMN guide TEXT NOT NULL DEFAULT '';
CREATE INDEX cards_with_checks ON cards (workspace) WHERE checks != '';

-- The transcripts that a workspace's checks have been run over. `stamp` is the file's and the checks'.
CREATE TABLE replays (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    transcript TEXT NOT NULL,
    stamp TEXT NOT NULL,
    PRIMARY KEY (workspace, transcript)
) WITHOUT ROWID;

-- Each time that history kept or broke a rule: a commit, push, pull request or turn for a required step, and
-- otherwise a session.
CREATE TABLE occasions (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    call TEXT NOT NULL,  -- a checksum, which is the same in every copy of a transcript
    checks TEXT NOT NULL,  -- a checksum of the checks that judged it
    transcript TEXT NOT NULL,
    at REAL NOT NULL,
    unit TEXT NOT NULL,
    broken INTEGER NOT NULL,
    example TEXT NOT NULL,  -- redacted
    PRIMARY KEY (card, workspace, call)
) WITHOUT ROWID;
CREATE INDEX occasions_by_transcript ON occasions (workspace, transcript);

CREATE TABLE denials (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    at REAL NOT NULL,
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    verdict TEXT NOT NULL,  -- denied, asked, sent back or let through
    what TEXT NOT NULL  -- the check's own words, or a path; never the command's arguments
);
CREATE INDEX denials_by_card ON denials (card);
CREATE INDEX denials_by_workspace ON denials (workspace, at);

ALTER TABLE card_files ADD COLUMN checks TEXT NOT NULL DEFAULT '';
