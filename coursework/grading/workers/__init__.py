"""The processes that run submissions' code, and their limits."""
