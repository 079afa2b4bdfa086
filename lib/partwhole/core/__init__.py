"""What every other package builds on: array types, resizing, workers and the stage runner."""
