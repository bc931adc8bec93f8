"""Score frontalizers: protocols, metrics, reports, figures and ablations."""
