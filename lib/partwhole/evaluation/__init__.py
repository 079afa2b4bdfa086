"""What is said of a user's collection: its audit, comparisons on it, and the reports."""
