"""What must not be stored, sent or written: redaction and screens."""
