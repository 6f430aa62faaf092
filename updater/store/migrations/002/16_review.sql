ALTER TABLE cards ADD COLUMN heading TEXT NOT NULL DEFAULT '';

-- Declining to make a card global is a change to the card, so that it can be undone like any other answer.
ALTER TABLE cards ADD COLUMN kept_here INTEGER NOT NULL DEFAULT 0;
UPDATE cards SET kept_here = 1 WHERE 'not global: ' || id IN (SELECT name FROM workspace_state);
DELETE FROM workspace_state WHERE name GLOB 'not global: *';

-- At a session's start, imported cards come after the user's own. See `_standing` in recall/index.py.
UPDATE postings SET weight = weight - 0.4
WHERE (term IN ('#', '#always') OR term GLOB '!*') AND card IN (SELECT id FROM cards WHERE origin = 'imported');
