"""The training loop, and the run folder and log that it writes."""
