//! `warpscope many`.
