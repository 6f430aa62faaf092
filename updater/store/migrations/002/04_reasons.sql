-- `reason` becomes a code, from cards/reasons.py. `schema_1_reason` gives a sentence's code (0) or detail (1).
ALTER TABLE cards ADD COLUMN reason_detail TEXT NOT NULL DEFAULT '';
UPDATE cards SET reason = schema_1_reason(reason, 0), reason_detail = schema_1_reason(reason, 1) WHERE reason != '';

-- `undo` and `revert` take reasons from the history.
UPDATE events SET
    before = json_set(before,
        '$.reason', schema_1_reason(json_extract(before, '$.reason'), 0),
        '$.reason_detail', schema_1_reason(json_extract(before, '$.reason'), 1)),
    after = json_set(after,
        '$.reason', schema_1_reason(json_extract(after, '$.reason'), 0),
        '$.reason_detail', schema_1_reason(json_extract(after, '$.reason'), 1))
WHERE json_type(before, '$.reason') = 'text' AND json_type(after, '$.reason') = 'text';
