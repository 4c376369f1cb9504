//! What the page and the command ask of the engine, and share links.
