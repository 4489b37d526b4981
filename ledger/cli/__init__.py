"""What every command shares: its common flags, its exit status, and the terminal."""
