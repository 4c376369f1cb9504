// The product of two n × n matrices. The naive kernel gives a thread an entry, and shares nothing.
public class MatrixProductBench : Script
{
    public uint n;
    public float[] a, b, output;
    MatrixProduct library = new();

    public void Tuned()
    {
        output = new float[n * n];
        library.Multiply(a, b, output, n, n, n);
    }

    [Kernel(16, 16)]
    void Entry(uint2 id)
    {
        float sum = 0;
        for (uint k = 0; k < n; k++) sum += a[id.y * n + k] * b[k * n + id.x];
        output[id.y * n + id.x] = sum;
    }

    public void Naive()
    {
        output = new float[n * n];
        Dispatch(Entry, uint2(n, n));
    }
}
