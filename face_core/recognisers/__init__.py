"""Frozen face recognisers: the experts of training and the judges of evaluation."""
