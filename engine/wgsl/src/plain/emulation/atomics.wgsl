// `atomic<u64>` and `atomic<i64>`, out of two atomic words. No compiler but Tint takes a pointer to one as an argument,
// so each function is copied for each place that it is used on. In the copy, `cell` is that place, and `path` holds its
// indices. `combined` is the operation, such as `u64_min`, and `atomicCombine` the same on an atomic word.

struct WideAtomic { low: atomic<u32>, high: atomic<u32> }

// These never wait. They serve where all of a kernel's changes to a place commute, and no old value is used.

fn wordwise_load(path: Path) -> vec2u { return vec2u(atomicLoad(&cell.low), atomicLoad(&cell.high)); }

fn wordwise_store(path: Path, value: vec2u) {
    atomicStore(&cell.low, value.x);
    atomicStore(&cell.high, value.y);
}

fn wordwise_bits(path: Path, value: vec2u) {
    atomicCombine(&cell.low, value.x);
    atomicCombine(&cell.high, value.y);
}

// Each thread passes on the carry that its own addition made.
fn wordwise_add(path: Path, value: vec2u) {
    let high = u64_add(vec2u(atomicAdd(&cell.low, value.x), 0u), value).y;
    if high != 0u {
        atomicAdd(&cell.high, high);
    }
}

fn wordwise_subtract(path: Path, value: vec2u) { wordwise_add(path, u64_negate(value)); }

// The others lock the place, by putting this in its high word. As an `f64` that is a NaN which no operation makes.
const LOCKED = 0x7ff4d2b7u;

// WGSL's atomics order nothing, so here each takes an operand from the result of the one before. Exchanging a word
// with itself is a load that has an operand.
fn locked_load(path: Path) -> vec2u {
    var value: vec2u;
    loop {
        value.y = atomicLoad(&cell.high);
        value.x = atomicCompareExchangeWeak(&cell.low, value.y, value.y).old_value;
        let high_after = atomicCompareExchangeWeak(&cell.high, value.x, value.x).old_value;
        if (high_after == value.y) & (high_after != LOCKED) {
            break;
        }
    }
    return value;
}

// There is no branch between taking the lock and giving it back: a thread that failed to take it goes through the same
// steps, with operands that change nothing. So no lane can wait for a lock that a halted lane of its subgroup holds. The
// result depends on the last step, so that no compiler can move that out of the caller's loop.
fn locked_replace(path: Path, old: vec2u, changed: vec2u) -> bool {
    let holds = atomicCompareExchangeWeak(&cell.high, old.y, LOCKED).exchanged;
    let is_replaced = holds & atomicCompareExchangeWeak(&cell.low, old.x, select(old.x, changed.x, holds)).exchanged;
    let released = atomicXor(&cell.high, select(0u, LOCKED ^ select(old.y, changed.y, is_replaced), holds));
    return is_replaced & (released == LOCKED);
}

// The old value, and then 1 if it was exchanged.
fn locked_compare_exchange(path: Path, expected: vec2u, value: vec2u) -> vec3u {
    var result: vec3u;
    loop {
        result = vec3u(locked_load(path), 0u);
        if !u64_equal(result.xy, expected) {
            break;
        }
        if locked_replace(path, expected, value) {
            result.z = 1u;
            break;
        }
    }
    return result;
}

fn u64_second_operand(old: vec2u, value: vec2u) -> vec2u { return value; }

fn locked_change(path: Path, value: vec2u) -> vec2u {
    var old: vec2u;
    loop {
        old = locked_load(path);
        let changed = combined(old, value);
        if u64_equal(changed, old) || locked_replace(path, old, changed) {
            break;
        }
    }
    return old;
}
