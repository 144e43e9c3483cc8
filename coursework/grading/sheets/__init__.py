"""The sheets that a teacher types in, and the gradebook."""
