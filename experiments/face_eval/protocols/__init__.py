"""Which pictures each benchmark compares, and among which people."""
