"""What the audit's commands share."""
