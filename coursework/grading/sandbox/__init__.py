"""What a worker may reach, its enforcement on each platform, and its self-test."""
