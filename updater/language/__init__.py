"""What words alone show: sentences, claims and similarity."""
