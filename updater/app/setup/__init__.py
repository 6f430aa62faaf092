"""Installing learnmd in agents, its settings, and keeping it in working order."""
