"""Comparing a function with the recorded outputs of a reference, in practice and in marking."""
