"""The experiments on our additions."""
