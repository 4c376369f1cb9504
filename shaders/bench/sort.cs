// Sorts n integers. The naive version is a bitonic network with a launch for each layer.
public class SortBench : Script
{
    public uint n;
    public uint[] values, output;
    RadixSort<uint> library = new();

    // Timed with both, so that every repetition sorts the unsorted keys.
    [Kernel(256)] void Copy(uint i) => output[i] = values[i];

    public void Tuned()
    {
        output = new uint[n];
        Dispatch(Copy, n);
        library.Sort(output);
    }

    [Kernel(256)]
    void Exchange(uint i, uint run, uint distance)
    {
        uint low = 2 * i - (i & (distance - 1)), high = low + distance;
        uint a = output[low], b = output[high];
        bool rises = (low & run) == 0;
        output[low] = rises ? min(a, b) : max(a, b);
        output[high] = rises ? max(a, b) : min(a, b);
    }

    public void Naive()
    {
        output = new uint[n];
        Dispatch(Copy, n);
        for (uint run = 2; run <= n; run *= 2)
            for (uint distance = run / 2; distance > 0; distance /= 2) Dispatch(Exchange, n / 2, run, distance);
    }
}
