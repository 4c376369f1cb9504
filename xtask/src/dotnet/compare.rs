//! Decides whether two runs of a case agree.

use super::program::Outcome;

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    Exact,
    /// .NET takes `sin` and its kin from the system's C library, so their last bits are not the language's.
    AllowLastBits,
}

/// Where they first part, if they do.
pub fn difference(expected: &Outcome, actual: &Outcome, strictness: Strictness) -> Option<String> {
    for (index, (expected, actual)) in expected.lines.iter().zip(&actual.lines).enumerate() {
        let is_near = are_close(expected, actual) || differ_in_ties(expected, actual);
        if expected != actual && !(is_near && strictness == Strictness::AllowLastBits) {
            return Some(format!("line {}: expected `{expected}`, got `{actual}`", index + 1));
        }
    }
    // An exception's message is not compared: ours say more.
    let was_refused = actual.failure.as_ref().is_some_and(|failure| failure.starts_with("refused"));
    let ends_alike = expected.failure.is_some() == actual.failure.is_some() && !was_refused;
    if ends_alike && expected.lines.len() == actual.lines.len() {
        return None;
    }
    Some(format!("expected {}, got {}", ending(expected), ending(actual)))
}

fn ending(outcome: &Outcome) -> String {
    match &outcome.failure {
        Some(failure) => format!("{} lines and `{failure}`", outcome.lines.len()),
        None => format!("{} lines", outcome.lines.len()),
    }
}

/// A case marks an inexact result by printing `~float` or `~double` before it.
fn are_close(expected: &str, actual: &str) -> bool {
    let precisions = [("~float ", f64::from(f32::EPSILON)), ("~double ", f64::EPSILON)];
    precisions.into_iter().any(|(mark, epsilon)| {
        let number = |line: &str| line.strip_prefix(mark)?.parse::<f64>().ok();
        let numbers = number(expected).zip(number(actual));
        numbers.is_some_and(|(expected, actual)| {
            expected.is_finite() && (expected - actual).abs() < 3.0 * epsilon * expected.abs()
        })
    })
}

/// A number halfway between its two shortest texts may print as either: 1677721.2 or 1677721.3.
fn differ_in_ties(expected: &str, actual: &str) -> bool {
    const LONGEST_FLOAT: usize = "-0.00123456789".len();
    let is_tie = |expected: &str, actual: &str| {
        let is_same_double = expected.parse::<f64>().is_ok_and(|number| actual.parse() == Ok(number));
        let is_same_float = expected.parse::<f32>().is_ok_and(|number| actual.parse() == Ok(number));
        let is_same_number = is_same_double || (is_same_float && expected.len() <= LONGEST_FLOAT);
        is_same_number
            && expected.contains('.')
            && expected[..expected.len() - 1] == actual[..actual.len() - 1]
    };
    let separators = [' ', ',', '(', ')', '[', ']'];
    let mut words = expected.split(separators).zip(actual.split(separators));
    expected.len() == actual.len()
        && words.all(|(expected, actual)| expected == actual || is_tie(expected, actual))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(expected: &str, actual: &str, strictness: Strictness) -> bool {
        let outcome = |line: &str| Outcome { lines: vec![line.to_owned()], failure: None };
        difference(&outcome(expected), &outcome(actual), strictness).is_none()
    }

    #[test]
    fn a_last_digit_may_differ_only_if_the_number_does_not() {
        assert!(agree("1 1677721.2", "1 1677721.3", Strictness::AllowLastBits));
        assert!(agree("722.7429809570312", "722.7429809570313", Strictness::AllowLastBits));
        assert!(!agree("722.7429809570312", "722.7429809570315", Strictness::AllowLastBits));
        assert!(!agree("1.2", "1.3", Strictness::AllowLastBits));
        assert!(!agree("16777216", "16777217", Strictness::AllowLastBits));
    }

    #[test]
    fn only_the_last_bits_of_a_marked_value_may_differ() {
        assert!(agree("~float 1", "~float 1.0000001", Strictness::AllowLastBits));
        assert!(!agree("~float 1", "~float 1.0000001", Strictness::Exact));
        assert!(!agree("~float 1", "~float 1.000001", Strictness::AllowLastBits));
        assert!(!agree("~double 1", "~double 1.0000001", Strictness::AllowLastBits));
        assert!(!agree("~float 0", "~float -0", Strictness::AllowLastBits));
        assert!(!agree("1", "1.0000001", Strictness::AllowLastBits));
    }
}
