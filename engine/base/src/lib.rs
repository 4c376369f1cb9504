//! What every part of the engine shares: sources, findings, types, memory and the machine interface.
