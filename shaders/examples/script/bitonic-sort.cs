// Bitonic sort
// Topic: Algorithms
// A fixed network of compare-and-swap steps, one launch each. Move the slider to watch
// it sort.

public class BitonicSort : Script
{
    const uint Count = 128;
    [Range(0, 28), OnChange(Compute), Tooltip("All 28 steps sort 128 numbers")] public int steps = 15;
    [Plot] public uint[] keys = new uint[Count];

    // Runs of `size` are sorted up and down in turn. Only the lower thread of a pair
    // acts.
    [Kernel(64)]
    void Exchange(uint i, uint size, uint distance)
    {
        uint partner = i ^ distance;
        if (partner < i) return;
        uint a = keys[i], b = keys[partner];
        bool rising = (i & size) == 0;
        if ((a > b) == rising)
        {
            keys[i] = b;
            keys[partner] = a;
        }
    }

    void Start() => Compute();

    void Compute()
    {
        for (uint i = 0; i < Count; i++) keys[i] = (i * i * 54 + i * 37 + 11) % Count;
        int done = 0;
        for (uint size = 2; size <= Count; size *= 2)
            for (uint distance = size / 2; distance > 0 && done < steps; distance /= 2)
            {
                Dispatch(Exchange, Count, size, distance);
                done++;
            }
    }
}
