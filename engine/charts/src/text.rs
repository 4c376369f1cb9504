//! The measures of [`Font::Mono`](crate::Font::Mono).

pub const CHARACTER_WIDTH: f64 = 7.0;
pub const CHARACTER_HEIGHT: f64 = 13.0;

pub fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// Cuts text down to a width, keeping its start.
pub fn fit(text: &str, width: f64) -> String {
    let room = (width / CHARACTER_WIDTH) as usize;
    if text.chars().count() <= room {
        return text.into();
    }
    let start = text.chars().take(room.saturating_sub(2));
    start.chain("..".chars()).take(room).collect()
}
