//! Finds races, faults and slow accesses from what a machine announces.
