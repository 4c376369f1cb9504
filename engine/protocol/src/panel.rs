//! Controls, pictures and data.
