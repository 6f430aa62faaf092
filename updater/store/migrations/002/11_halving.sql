-- The most turns that one call may hold with this one, after a larger batch failed; NULL for any number.
ALTER TABLE excerpts ADD COLUMN batch_limit INTEGER;
