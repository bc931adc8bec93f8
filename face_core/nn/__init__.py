"""What networks and training steps are built from."""
