// Every kernel of the standard library, once, against plain loops.
public class WholeLibrary : Script
{
    const uint N = 2304;
    float[] reals = new float[N], row = new float[192], column = new float[12], square = new float[48 * 48];
    uint[] ones = new uint[N], origins = new uint[N];
    float2[] wave = new float2[4096];
    float3[] points = new float3[9];

    RandomNumbers random = new();
    Reduce<float> reduce = new();
    Scan<uint> scan = new();
    Compact<uint> compact = new();
    Append<uint> list = new();
    RadixSort<float> sorter = new();
    Histogram histogram = new();
    MatrixVector matrixVector = new();
    MatrixProduct matrixProduct = new();
    Fft fft = new();
    NumberParser parser = new();

    [Kernel] void Offer(uint i) => list.Add(i);

    void Start()
    {
        random.Gaussian(row);
        random.Uniform(reals);
        random.InSphere(points);
        random.OnSphere(points);
        Assert(abs(length(points[8]) - 1) < 1e-3f);

        float sum = 0, last = 0, corner = 0;
        foreach (float real in reals) sum += real;
        for (uint k = 0; k < 192; k++) last += reals[11 * 192 + k] * row[k];
        for (uint k = 0; k < 48; k++) corner += reals[47 * 48 + k] * reals[k * 48 + 47];
        Assert(abs(reduce.Sum(reals) - sum) < 0.01f);
        matrixVector.Multiply(reals, row, column);
        Assert(abs(column[11] - last) < 1e-3f);
        matrixVector.MultiplyScaled(reals, row, column, 1e6f);
        Assert(abs(column[11] - last) < 1e-3f);
        matrixVector.Multiply(reals, column, row);
        matrixVector.MultiplyScaled(reals, column, row, 1e3f);
        matrixProduct.Multiply(reals, reals, square, 48, 48, 48);
        Assert(abs(square[48 * 48 - 1] - corner) < 1e-3f);

        Array.Fill(ones, 1u);
        scan.Exclusive(ones, origins);
        Assert(origins[N - 1] == N - 1 && compact.Run(origins).Length == N - 1);
        histogram.Run(origins, 5000);
        histogram.Run(reals, 0f, 1f, 2);
        Assert(histogram.counts[0] + histogram.counts[1] == N);
        list.Clear(5);
        Dispatch(Offer, 7);
        Assert(list.Count == 5);

        float least = reduce.Min(reals);
        sorter.Sort(reals, origins);
        sorter.Sort(row);
        for (uint i = 1; i < N; i++) Assert(reals[0] == least && reals[i - 1] <= reals[i]);

        wave[1] = float2(1, 0);
        fft.Forward(wave, 4096);
        Assert(distance(wave[1024], float2(0, -1)) < 1e-5f);

        // "1.5\n-2e1", and then "1\nx".
        Assert(parser.Parse(new uint[] { 0x0a352e31, 0x3165322d })[1] == -20);
        Assert(!parser.TryParse(new uint[] { 0x780a31 }) && parser.badLine == 2);
    }
}
