"""Training labels for whole heads: the matte, the flow to the frontal view, and the depth."""
