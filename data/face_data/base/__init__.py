"""Plumbing that every package uses: errors, commands, threads, stored folders and CSV files."""
