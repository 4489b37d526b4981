"""The events, the games' maths, and what the events add up to."""
