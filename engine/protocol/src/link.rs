//! Share links and stored projects.
