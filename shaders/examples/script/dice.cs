// Histogram of dice
// Topic: Memory
// Each group counts its throws in shared memory with atomics, then adds its counts to
// the total: far fewer collisions.

public class Dice : Script
{
    const uint Bins = 64;
    [Range(256, 1048576), Pow2, OnChange(Compute)] public uint throws = 8192;
    [Range(1, 10), OnChange(Compute)] public uint dice = 10;
    [Plot] public uint[] counts;

    [GroupShared(Bins)] uint[] local;

    static uint Hash(uint x)
    {
        x = (x ^ (x >> 16)) * 0x45d9f3bu;
        x = (x ^ (x >> 16)) * 0x45d9f3bu;
        return x ^ (x >> 16);
    }

    [Kernel(Bins)]
    void Throw(uint i)
    {
        uint bin = Group.LocalIndex;
        local[bin] = 0;
        Group.Sync();

        uint sum = 0;
        for (uint die = 0; die < dice; die++)
            sum += 1 + Hash(i * dice + die) % 6;
        if (i < throws) Interlocked.Increment(ref local[sum]);
        Group.Sync();

        Interlocked.Add(ref counts[bin], local[bin]);
    }

    void Start() => Compute();

    void Compute()
    {
        counts = new uint[Bins];
        Dispatch(Throw, throws);
        uint total = 0;
        foreach (uint count in counts) total += count;
        Assert(total == throws);
    }
}
