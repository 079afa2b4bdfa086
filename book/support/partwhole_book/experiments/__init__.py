"""Protocols, the stage cache, records and verdicts."""
