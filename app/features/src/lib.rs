//! Trunk builds the page and its worker apart, and Cargo would then compile what they share twice, with
//! different features. Both depend on this empty crate, which depends on what either uses. Nothing is linked.
