//! What every part of the engine shares: sources, findings, types, memory, and the interfaces between
//! programs, devices and tools. Holds no compiler and no machine.

pub mod action;
pub mod causes;
pub mod command;
pub mod coverage;
pub mod difference;
pub mod driver;
pub mod file_bytes;
pub mod finding;
pub mod ide;
pub mod insertion;
pub mod invariant;
pub mod inventory;
pub mod json;
pub mod json_text;
pub mod language;
pub mod layout;
pub mod limits;
pub mod link;
pub mod log;
pub mod machine;
pub mod mapped;
pub mod memory;
pub mod number_fault;
pub mod observer;
pub mod profile;
pub mod reflection;
pub mod scalar;
pub mod shader;
pub mod source;
pub mod symbols;
pub mod texel;
pub mod texel_copy;
pub mod texture;
pub mod value;
pub mod words;
