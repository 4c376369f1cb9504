// The exclusive prefix sum of n integers. The naive version adds at twice the distance with each launch.
public class ScanBench : Script
{
    public uint n;
    public uint[] values, output;
    uint[] previous;
    Scan<uint> library = new();

    public void Tuned()
    {
        output = new uint[n];
        library.Exclusive(values, output);
    }

    [Kernel(256)] void Shift(uint i) => output[i] = i > 0 ? values[i - 1] : 0;
    [Kernel(256)] void Add(uint i, uint distance) => output[i] = previous[i] + (i >= distance ? previous[i - distance] : 0);

    public void Naive()
    {
        output = new uint[n];
        previous = new uint[n];
        Dispatch(Shift, n);
        for (uint distance = 1; distance < n; distance *= 2)
        {
            var spare = previous;
            previous = output;
            output = spare;
            Dispatch(Add, n, distance);
        }
    }
}
