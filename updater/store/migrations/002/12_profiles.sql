-- The inode of each profile's folder of sessions, by which its turns follow it. See app/learn/profile_moves.py.
CREATE TABLE profile_inodes (
    agent TEXT NOT NULL,
    profile TEXT NOT NULL,
    inode TEXT NOT NULL,
    PRIMARY KEY (agent, profile)
) WITHOUT ROWID;
