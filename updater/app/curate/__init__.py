"""Keeping cards and AGENTS.md right: people's changes, review, publishing and undo."""
