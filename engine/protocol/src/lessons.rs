//! Exercises and their grading.
