ALTER TABLE marks RENAME TO workspace_state;
ALTER TABLE shelves RENAME TO collections;
ALTER TABLE postings RENAME COLUMN shelf TO collection;
