-- The stamps of the user's ssh and git settings, when the workspaces' origins were last followed through them.
CREATE TABLE naming (stamp TEXT NOT NULL);
INSERT INTO naming VALUES ('');

-- What an ssh alias or a rewrite first made of a name. One that is pointed elsewhere later is not followed.
CREATE TABLE followed (alias TEXT PRIMARY KEY REFERENCES aliases ON DELETE CASCADE, led_to TEXT NOT NULL);
