"""What is said of a user's collection: its audit, the telling parts, and the report."""
