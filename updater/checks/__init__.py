"""Checks: their format, and the one matcher that both enforces them and replays them over history."""
