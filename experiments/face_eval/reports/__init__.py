"""Scores and faces as pages and figures."""
