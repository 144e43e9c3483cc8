"""Notebook output that is the same on every run: text, tables, figures and explorers."""
