-- Bullets can be in several guides of a checkout.
ALTER TABLE baselines ADD COLUMN files TEXT NOT NULL DEFAULT '["AGENTS.md"]';  -- JSON: their names, the top one first
ALTER TABLE placements ADD COLUMN file TEXT NOT NULL DEFAULT 'AGENTS.md';
ALTER TABLE placements ADD COLUMN folder TEXT NOT NULL DEFAULT '';  -- that the file speaks for

-- A run has a patch for each file that it wrote.
UPDATE runs SET patch = '[' || patch || ']' WHERE patch IS NOT NULL;
UPDATE baselines SET journal = json_set(journal, '$.file', 'AGENTS.md',
    '$.patch', '[' || json_extract(journal, '$.patch') || ']') WHERE journal IS NOT NULL;
