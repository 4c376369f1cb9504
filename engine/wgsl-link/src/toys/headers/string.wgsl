// Short strings of character codes, which string literals stand for.

struct String { len: u32, chars: array<u32, STRING_MAX_LEN> }

fn strrev(forward: String) -> String {
    var backward = forward;
    for (var left = forward.len; left > 0u; left--) {
        backward.chars[forward.len - left] = forward.chars[left - 1u];
    }
    return backward;
}

fn itoa(number: i32) -> String {
    let magnitude = u32(abs(number));
    var written = String();
    if number < 0 {
        written.chars[0] = 45u; // A minus.
        written.len = 1u;
    }
    var power = 1u;
    while magnitude / power >= 10u {
        power *= 10u;
    }
    for (; power > 0u; power /= 10u) {
        written.chars[written.len] = 48u + magnitude / power % 10u;
        written.len++;
    }
    return written;
}
