-- Every transcript on this machine, whichever workspace it belongs to.
CREATE TABLE transcripts (
    name TEXT PRIMARY KEY,  -- the path, and `#part` where one file holds many sessions
    path TEXT NOT NULL,
    agent TEXT NOT NULL,
    stamp TEXT NOT NULL,
    size INTEGER NOT NULL,
    folders TEXT NOT NULL,  -- where the session worked: lines of `cwd<TAB>origin`
    version TEXT NOT NULL  -- of the learnmd that looked
) WITHOUT ROWID;

-- How far a workspace has read a transcript.
CREATE TABLE readings (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name TEXT NOT NULL REFERENCES transcripts ON DELETE CASCADE ON UPDATE CASCADE,
    stamp TEXT NOT NULL,  -- empty until the end was reached
    done INTEGER NOT NULL,  -- bytes
    broken INTEGER NOT NULL,
    recognised INTEGER NOT NULL,
    passed_over TEXT NOT NULL,  -- folders whose turns were left out, in the form of transcripts.folders
    version TEXT NOT NULL,
    cursor BLOB NOT NULL,  -- the reader's own; it holds no conversation
    notes BLOB NOT NULL,  -- redacted context for the next excerpt
    PRIMARY KEY (name, workspace)
);
