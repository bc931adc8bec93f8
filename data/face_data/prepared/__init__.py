"""Prepared sets: data sets whose faces have been aligned once and stored for training."""

from face_data.prepared.records import PreparedSets

__all__ = ["PreparedSets"]
