"""Networks that label scans and find screws."""
