"""A repository as learnmd knows it: its identity and checkouts, its settings, and when it learns."""
