//! WGSL's arithmetic on single values, written once for every machine.
