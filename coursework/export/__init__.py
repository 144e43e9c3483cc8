"""Notebooks as pages and slides, each a single file that needs neither Python nor a network."""
