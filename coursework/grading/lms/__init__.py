"""The grades and feedback to upload to Moodle or Canvas."""
