"""Timings of every feature. See docs/performance.md."""
