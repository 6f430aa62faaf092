class LearnmdError(Exception):
    """An expected failure. The message is one sentence that names the cause and the fix."""
