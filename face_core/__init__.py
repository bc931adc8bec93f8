"""What the methods share: run folders, the training loop, export, experts and the Frontalizer."""
