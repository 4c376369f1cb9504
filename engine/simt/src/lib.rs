//! The SIMT simulator: lane bytecode and its interpreter.
