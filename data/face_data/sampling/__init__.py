"""Random training batches, and the synthetic turns in them."""
