"""An append-only, provable log. It knows nothing of games."""
