//! Time travel, stepping and timelines over any machine.
