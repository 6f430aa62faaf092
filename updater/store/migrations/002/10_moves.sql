ALTER TABLE checkouts ADD COLUMN mark TEXT NOT NULL DEFAULT '';  -- JSON: a Mark, from workspace/marks.py
-- Set when a checkout of that workspace has become this one's, until its restrictions have been carried over.
ALTER TABLE workspaces ADD COLUMN split_from INTEGER REFERENCES workspaces ON DELETE SET NULL;
CREATE INDEX cards_by_file ON cards (source) WHERE origin = 'file';

-- What is remembered of a checkout follows it to its new folder. Its look names the old files, so it is taken afresh.
CREATE TRIGGER checkout_moved AFTER UPDATE OF root ON checkouts WHEN NEW.root != OLD.root BEGIN
    DELETE FROM looks WHERE checkout = OLD.root;
    UPDATE baselines SET checkout = NEW.root WHERE checkout = OLD.root;
    UPDATE placements SET checkout = NEW.root WHERE checkout = OLD.root;
    UPDATE runs SET checkout = NEW.root WHERE checkout = OLD.root AND workspace = OLD.workspace;
    UPDATE collections SET checkout = NEW.root WHERE checkout = OLD.root;
    UPDATE cards SET checkout = NEW.root,
        source = iif(origin = 'file', NEW.root || substr(source, length(OLD.root) + 1), source)
    WHERE checkout = OLD.root;
    UPDATE card_files SET checkout = NEW.root, path = NEW.root || substr(path, length(OLD.root) + 1)
    WHERE checkout = OLD.root;
    -- A subfolder that was unlinked stays so under both names.
    INSERT OR IGNORE INTO links SELECT workspace, NEW.root || substr(path, length(OLD.root) + 1), belongs FROM links
    WHERE workspace = OLD.workspace AND NOT belongs
        AND substr(path, 1, length(OLD.root) + 1) IN (OLD.root || '/', OLD.root || '\');
END;
