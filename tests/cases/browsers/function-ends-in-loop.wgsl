@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;

fn digits(number: u32) -> u32 {
    var count = 1u;
    var rest = number;
    loop {
        if rest < 10 { return count; }
        rest /= 10;
        count++;
    }
}

fn parity(number: u32) -> u32 {
    switch number % 2 {
        case 0 { return 100; }
        default { return 200; }
    }
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    out[i] = digits(i * i * i * 9) + parity(i);
}
