// The sum of n floats. The naive version halves the array with each launch.
public class ReduceBench : Script
{
    public uint n;
    public float[] values, output;
    float[] sums;
    Reduce<float> library = new();

    public void Tuned()
    {
        output = new float[1];
        library.Run(values, Reduction.Sum);
        Dispatch(Keep, 1);
    }

    [Kernel(1)] void Keep(uint i) => output[0] = library.result;

    [Kernel(256)] void First(uint i) => sums[i] = values[i] + values[i + n / 2];
    [Kernel(256)] void Halve(uint i, uint half) => sums[i] += sums[i + half];
    [Kernel(1)] void Last(uint i) => output[0] = sums[0];

    public void Naive()
    {
        sums = new float[n / 2];
        output = new float[1];
        Dispatch(First, n / 2);
        for (uint half = n / 4; half > 0; half /= 2) Dispatch(Halve, half, half);
        Dispatch(Last, 1);
    }
}
