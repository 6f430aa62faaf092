ALTER TABLE excerpts ADD COLUMN digest TEXT NOT NULL DEFAULT '';  -- shared by the copies of one long text
CREATE INDEX excerpts_by_digest ON excerpts (workspace, digest) WHERE digest != '';

-- A batch now names every copy of a turn. Its turns are offered again.
DELETE FROM leases;
UPDATE excerpts SET leased_until = 0;

ALTER TABLE evidence ADD COLUMN doubt TEXT NOT NULL DEFAULT '';
UPDATE evidence SET doubt = cards.reason FROM cards
WHERE cards.id = card AND reason IN ('inferred', 'transient', 'question', 'untyped_words');

-- What patterns made of turns that a model has yet to see.
ALTER TABLE cards ADD COLUMN draft INTEGER NOT NULL DEFAULT 0;
UPDATE cards SET draft = 1
WHERE origin = 'learned' AND NOT confirmed AND status IN ('live', 'candidate')
    AND id NOT IN (SELECT card FROM published)
    AND id IN (SELECT card FROM events WHERE action = 'added' AND actor = 'local')
    AND id IN (SELECT card FROM evidence LEFT JOIN excerpts ON excerpts.id = turn
               GROUP BY card HAVING min(coalesce(state = 'waiting' AND NOT model_pass, 0)));
