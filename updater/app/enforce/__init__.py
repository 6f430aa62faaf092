"""Checks: compiling them, replaying them over history, switching them, and enforcing them in hooks."""
