"""Learning: from a session's events and transcripts to cards."""
