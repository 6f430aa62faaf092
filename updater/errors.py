class LearnmdError(Exception):
    """An expected failure. The message is one sentence that names the cause and the fix."""


def in_words(error: BaseException) -> str:
    """The system's own errors come with a number, which tells people nothing."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__
