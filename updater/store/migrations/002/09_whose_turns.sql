-- Where a turn was said, as lines of transcripts.folders. Of an earlier turn, only its session's folders are known.
ALTER TABLE excerpts ADD COLUMN folders TEXT NOT NULL DEFAULT '';
UPDATE excerpts SET folders = transcripts.folders FROM transcripts WHERE name = transcript;

-- The folder of the agent's profile under which it was recorded: '?' if that cannot be told, '' until a scan has looked.
ALTER TABLE excerpts ADD COLUMN profile TEXT NOT NULL DEFAULT '';
CREATE INDEX excerpts_without_profile ON excerpts (workspace, transcript) WHERE profile = '';

-- When the session last changed; 0 if that was before `occupants` was kept.
ALTER TABLE transcripts ADD COLUMN mtime REAL NOT NULL DEFAULT 0;

-- Which workspace had each folder, from when to when. See workspace/occupants.py.
CREATE TABLE occupants (
    root TEXT NOT NULL,
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    since REAL NOT NULL DEFAULT 0,
    until REAL,
    seen_at REAL NOT NULL DEFAULT 0
);
CREATE INDEX occupants_by_root ON occupants (root);
INSERT INTO occupants (root, workspace) SELECT root, workspace FROM checkouts;

-- The sessions that may be older than the checkout at `root`, each judged once.
CREATE TABLE earlier_sessions (
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name TEXT NOT NULL REFERENCES transcripts ON DELETE CASCADE ON UPDATE CASCADE,
    root TEXT NOT NULL,
    left_out INTEGER NOT NULL,
    PRIMARY KEY (name, workspace, root)
) WITHOUT ROWID;
