"""Frontalize with a trained BEGAN: fit latents to a face, and interpolate between them."""
