"""Seeds, workers and resume."""
