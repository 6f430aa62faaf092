-- What is known of a card's use: one row for each session and channel. A person's vote has the session ''.
CREATE TABLE feedback (
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    session TEXT NOT NULL,  -- as in exposures
    channel TEXT NOT NULL CHECK (channel IN ('reuse', 'rating', 'vote')),
    signal TEXT NOT NULL,  -- named in core/usefulness.py
    workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    at REAL NOT NULL,
    PRIMARY KEY (card, session, channel)
) WITHOUT ROWID;

-- The cards that a session was asked to rate, so that it is asked once.
CREATE TABLE rating_requests (
    card TEXT NOT NULL REFERENCES cards ON DELETE CASCADE,
    session TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (card, session)
) WITHOUT ROWID;

-- Where each session that was given cards is recorded. Evidence names a transcript, and an exposure a session.
CREATE TABLE session_transcripts (
    session TEXT NOT NULL,
    transcript TEXT NOT NULL,
    PRIMARY KEY (transcript, session)
) WITHOUT ROWID;
