"""Global thresholds: each decides from a summary."""
