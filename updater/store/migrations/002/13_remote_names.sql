-- The stamps of the user's ssh and git settings, when the workspaces' origins were last followed through them.
CREATE TABLE naming (stamp TEXT NOT NULL);
INSERT INTO naming VALUES ('');

-- No command may start out in a workspace that is about to dissolve.
CREATE TRIGGER names_followed AFTER UPDATE ON naming BEGIN
    UPDATE checkouts SET workspace = (SELECT coalesce(merged_into, id) FROM workspaces WHERE id = workspace);
END;
