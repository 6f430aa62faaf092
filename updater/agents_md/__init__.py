"""AGENTS.md: parse it, splice it, and take in what people did to it."""
