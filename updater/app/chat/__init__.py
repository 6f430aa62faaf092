"""What `/learn TEXT` does in a chat: reading the text, the commands, and the numbered lists that they show."""
