"""Estimating and removing the soft background of an event."""
