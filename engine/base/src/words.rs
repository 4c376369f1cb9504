//! Small pieces of wording that many messages share.

/// The candidate that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    // Comparing takes time by the square of the length, and nobody types such a name.
    if length > 200 {
        return None;
    }
    let allowed = length.div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Advice for an unknown name: the likely one, or else those that exist.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match closest(typed, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "there are none to choose from".into(),
        None => format!("choose from `{}`", known[..known.len().min(20)].join("`, `")),
    }
}

/// "1 thread", "2 threads", "3 launches".
pub fn count(number: u64, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ss") || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// Each as [`count`] has it, without those that are zero.
pub fn nonzero_counts(kinds: &[(u64, &str)]) -> Vec<String> {
    kinds.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(*number, noun)).collect()
}

/// The items as they print, with a separator between them.
pub fn joined<T: ToString>(items: &[T], separator: &str) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(separator)
}

/// "a", "a and b", "a, b and c".
pub fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// A size for people: "12 bytes", "1.5 KiB", "128 MiB".
pub fn bytes(size: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| size >> shift > 0) {
        Some((shift, unit)) => {
            format!("{} {unit}", (size as f64 / (1u64 << shift) as f64 * 10.0).round() / 10.0)
        }
        None => count(size, "byte"),
    }
}

/// "3.1 ms", "420 ms", "12.0 s".
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..0.0001 => "under 0.1 ms".into(),
        ..0.1 => format!("{:.1} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.1} s"),
    }
}

/// "1,048,576".
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// "thread 5 writes" as "Thread 5 writes".
pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The `f64` that prints as an `f32` does: 0.1, and not 0.10000000149011612.
pub fn printing_alike(number: f32) -> f64 {
    format!("{number:e}").parse().unwrap_or(number.into())
}
