"""`coursework mark`: from the notebooks of a class to its gradebook and feedback."""
