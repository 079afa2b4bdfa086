"""The catalogue of experiments, their protocols and records, and the verdicts on them."""
