"""The pages for the students and for the teacher."""
