"""From transcripts to grounded proposals."""
