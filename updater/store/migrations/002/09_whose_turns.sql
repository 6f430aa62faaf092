-- Where a turn was said, as lines of transcripts.folders. Of an earlier turn, only its session's folders are known.
ALTER TABLE excerpts ADD COLUMN folders TEXT NOT NULL DEFAULT '';
UPDATE excerpts SET folders = transcripts.folders FROM transcripts WHERE name = transcript;

-- The folder of the agent's profile under which it was recorded: '?' if that cannot be told, '' until a scan has looked.
ALTER TABLE excerpts ADD COLUMN profile TEXT NOT NULL DEFAULT '';
CREATE INDEX excerpts_without_profile ON excerpts (workspace, transcript) WHERE profile = '';
