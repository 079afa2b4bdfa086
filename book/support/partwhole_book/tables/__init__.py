"""The chapters' tables, computed from the records."""
