//! `warpscope saving`.
