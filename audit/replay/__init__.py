"""Keeps every subject's judgement current, redoing only what new events or the clock touch."""
