ALTER TABLE excerpts ADD COLUMN digest TEXT NOT NULL DEFAULT '';  -- shared by the copies of one long text
CREATE INDEX excerpts_by_digest ON excerpts (workspace, digest) WHERE digest != '';
