"""Cards and the rules for changing them."""
