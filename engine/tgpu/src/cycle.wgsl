struct Thread {
    pc: i32,
    flags: u32,
    status: u32,
    cycles: u32,
}

// Each word is the number of the last cycle in which something was true, so nothing needs clearing.
struct Stamps {
    some_ran: atomic<u32>,
    some_lived: atomic<u32>,
    // Not a cycle: one more than the number of an instruction that went out of range.
    stray: atomic<u32>,
    // Some live thread was not at the barrier: SYNC's, then each block's, for even and odd cycles.
    held: array<array<atomic<u32>, 2>>,
}

@group(0) @binding(0) var<storage, read_write> memory: array<i32>;
@group(0) @binding(1) var<storage, read_write> registers: array<i32>;
@group(0) @binding(2) var<storage, read_write> shared_memory: array<i32>;
@group(0) @binding(3) var<storage, read_write> threads: array<Thread>;
@group(0) @binding(4) var<storage, read_write> stamps: Stamps;

var<private> block: u32;
var<private> pc: i32;
var<private> flags: u32;

fn check_address(address: i32, cells: u32) -> bool {
    if u32(address) >= cells { atomicMax(&stamps.stray, u32(pc) + 1u); }
    return u32(address) < cells;
}

// Whether the thread has left this instruction for another.
fn jump(to: i32) -> bool {
    let here = pc;
    pc = to;
    return to != here;
}

// One dispatch is one cycle, since no WebGPU barrier spans workgroups.
@compute @workgroup_size(GROUP_SIZE)
fn cycle(@builtin(global_invocation_id) id: vec3<u32>) {
    // Keeps both bindings in use, whatever the program touches.
    if id.x >= THREADS || arrayLength(&memory) == 0u || arrayLength(&shared_memory) == 0u { return; }
    var thread = threads[id.x];
    if thread.status == ENDED { return; }
    block = id.x / BLOCK_SIZE;
    let before = thread.cycles;
    let now = before + 1u;

    if thread.status != READY {
        let barrier = select(0u, block + 1u, thread.status == AT_SYNCB);
        if atomicLoad(&stamps.held[barrier][before % 2u]) != before {
            thread.pc += 1;
            thread.status = READY;
        }
    }
    if thread.status == READY {
        flags = thread.flags;
        load_registers(id.x * REGISTERS);
        thread.status = run(u32(thread.pc));
        store_registers(id.x * REGISTERS);
        thread.pc = pc;
        thread.flags = flags;
        atomicStore(&stamps.some_ran, now);
    }
    if thread.status != ENDED {
        atomicStore(&stamps.some_lived, now);
        if thread.status != AT_SYNC { atomicStore(&stamps.held[0][now % 2u], now); }
        if thread.status != AT_SYNCB { atomicStore(&stamps.held[block + 1u][now % 2u], now); }
    }
    thread.cycles = now;
    threads[id.x] = thread;
}
