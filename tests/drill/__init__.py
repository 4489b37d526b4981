"""Runs a simulated casino through the real stack while breaking it. No result may change."""
