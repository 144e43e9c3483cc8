"""The inputs and known mistakes of each task, in one file for each notebook."""
