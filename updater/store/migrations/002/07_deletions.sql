-- A baseline records every branch and stash, as JSON, and when it was taken.
ALTER TABLE baselines DROP COLUMN stash;
ALTER TABLE baselines ADD COLUMN tips TEXT NOT NULL DEFAULT '{}';
ALTER TABLE baselines ADD COLUMN at REAL NOT NULL DEFAULT 0;
UPDATE baselines SET at = strftime('%s') + 0, journal = json_remove(journal, '$.baseline.stash');

-- A bullet that had left in doubt was still delivered. The next look finds it gone, and asks.
UPDATE baselines SET stamp = 'outdated' WHERE checkout IN (SELECT checkout FROM placements WHERE place = 'absent');
UPDATE placements SET (place, text, held) = (SELECT kind, text, 0 FROM cards WHERE id = card) WHERE place = 'absent';
DELETE FROM looks;
