"""What to ask about an item, how to read the replies, and how to sum them up."""
