//! Compiles and runs a project in any of the three languages, and answers the protocol.
