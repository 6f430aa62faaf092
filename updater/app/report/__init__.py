"""Showing what is known and what has happened."""
