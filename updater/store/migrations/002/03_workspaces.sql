-- Set when a workspace turns out to be another, until its cards have been handed over.
ALTER TABLE workspaces ADD COLUMN merged_into INTEGER REFERENCES workspaces ON DELETE SET NULL;

-- What is remembered of a checkout's files goes when another repository takes its folder.
CREATE TRIGGER folder_reused AFTER INSERT ON checkouts BEGIN
    DELETE FROM looks WHERE checkout = NEW.root AND workspace != NEW.workspace;
    DELETE FROM baselines WHERE checkout = NEW.root AND workspace != NEW.workspace
        AND workspace NOT IN (SELECT id FROM workspaces WHERE merged_into = NEW.workspace);
END;
