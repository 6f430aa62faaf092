-- Where a turn was said, as lines of transcripts.folders. Of an earlier turn, only its session's folders are known.
ALTER TABLE excerpts ADD COLUMN folders TEXT NOT NULL DEFAULT '';
UPDATE excerpts SET folders = transcripts.folders FROM transcripts WHERE name = transcript;
