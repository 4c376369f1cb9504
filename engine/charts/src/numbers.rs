//! Numbers, where there is little room for them.

/// About four digits, for an axis or a legend: "0.25", "1500", "2.5M", "1.2e-7".
pub fn short_number(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        1e-4..1e5 => four_digits(number),
        1e5..1e6 => four_digits(number / 1e3) + "k",
        1e6..1e9 => four_digits(number / 1e6) + "M",
        1e9..1e12 => four_digits(number / 1e9) + "G",
        _ => format!("{number:.1e}"),
    }
}

fn four_digits(number: f64) -> String {
    let decimals = (3.0 - number.abs().log10().floor()).clamp(0.0, 7.0) as i32;
    let scale = 10f64.powi(decimals);
    ((number * scale).round() / scale).to_string()
}

/// For a value in memory. Unlike [`short_number`] it keeps a whole number exact, since that may be an index.
pub(crate) fn short_value(number: f64) -> String {
    match number.abs() {
        size if size < 1e6 && number.fract() == 0.0 => number.to_string(),
        0.01..1000.0 => format!("{number:.2}"),
        _ => format!("{number:.1e}"),
    }
}
