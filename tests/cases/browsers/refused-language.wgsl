@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;
@group(0) @binding(1) var<storage> total: atomic<u32>; // refused

const LARGEST = 3.40282350e38f; // refused

fn move_into(to: ptr<function, u32>, source: ptr<function, u32>) { *to += *source; }

@compute @workgroup_size(1)
fn main(@builtin(local_invocation_index) zero: u32) {
    let six = zero + 6;
    out[0] = six & 3 | 8; // refused
    out[1] = six << 2 - 1; // refused
    out[2] = u32(six > 9 && six > 1 || six > 2); // refused
    var twice = six;
    move_into(&twice, &twice); // refused
    out[3] = twice;
    out[4] = clamp(six, 5, 4); // refused
    out[5] = atomicLoad(&total);
    out[6] = u32(LARGEST > f32(six));
    loop {
        if out[7] > 100 { continue; } // refused
        let stride = six;
        continuing {
            out[7] += stride;
            break if out[7] > 10;
        }
    }
}
