"""What the commands that take files share."""
