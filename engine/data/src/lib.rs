//! Numbers as people type them, units, and data files.
