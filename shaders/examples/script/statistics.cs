// Statistics of random numbers
// Topic: Algorithms
// The standard library draws, sorts, sums and bins a sample, and only the answers come back from the GPU.
public class Statistics : Script
{
    [Label("Samples"), Range(100, 4000000), Log, OnChange(Start)] public uint n = 20000;
    [Range(0, 10), Tooltip("The distance between the two peaks"), OnChange(Start)] public float gap = 4;

    [ReadOnly, Format("0.000")] public float mean, deviation, median;
    [ReadOnly, Plot] public uint[] histogram;

    float[] samples;

    // An override is compiled into the library's kernel, and reads the script's own fields.
    class SquaredDistances : Reduce<float>
    {
        protected override float Item(uint i) => (samples[i] - mean) * (samples[i] - mean);
    }

    Reduce<float> reduce = new();
    SquaredDistances squares = new();
    RadixSort<float> sorter = new();
    Histogram bins = new();

    [Kernel]
    void Sample(uint i)
    {
        var random = new Rng(1, i);
        samples[i] = random.Gaussian() + (random.Uniform() < 0.3f ? gap / 2 : -gap / 2);
    }

    [Kernel(1)] void PickMedian(uint i) => median = samples[n / 2];

    void Start()
    {
        samples = new float[n];
        Dispatch(Sample, n);
        mean = reduce.Sum(samples) / n;
        deviation = sqrt(squares.Sum(n) / n);
        sorter.Sort(samples);
        Dispatch(PickMedian, 1);
        bins.Run(samples, -9f, 9f, 90);
        histogram = bins.counts;
    }
}
