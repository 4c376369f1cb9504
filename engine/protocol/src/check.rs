//! Checking a program.
