//! Results to take away: a picture of the live run, a film of it, and a report. All are made by asking what the page's
//! own views ask.

mod film;
mod picture;
mod report;

use warpscope_protocol::results::{Film, Paint, WriteReport};

crate::service::routes!(Paint, Film, WriteReport);
