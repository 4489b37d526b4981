"""A player's complaint about one bet. Its history is in the journal, and its free text is not."""
