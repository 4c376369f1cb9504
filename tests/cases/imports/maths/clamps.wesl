// Only this module's `min` is this one.
fn min(x: u32) -> u32 { return max(x, constants::FLOOR); }

fn unused() { not_here::at_all(); }
