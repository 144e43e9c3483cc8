"""Reading a download, and deciding which student each file belongs to."""
