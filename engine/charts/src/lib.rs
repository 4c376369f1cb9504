//! Draws charts, for the page and for exports.
