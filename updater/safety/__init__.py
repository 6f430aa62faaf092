"""What must not be stored, sent or written: redaction and screens."""

# Raise it when redaction or a screen catches more. What is stored is then screened again, once.
SCREENS_VERSION = 1
SCREENED_WITH = "screens"  # the name under which a workspace remembers the version
