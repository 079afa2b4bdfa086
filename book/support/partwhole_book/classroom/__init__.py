"""Notebooks for readers and students."""
