//! `warpscope open`.
