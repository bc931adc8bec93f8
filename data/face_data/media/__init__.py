"""Decode images and videos, and resample pixels."""
