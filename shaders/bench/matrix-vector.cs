// An n × n matrix times a vector. The naive kernel gives a thread a row, so neighbours read far apart.
public class MatrixVectorBench : Script
{
    public uint n;
    public float[] matrix, vector, output;
    MatrixVector library = new();

    public void Tuned()
    {
        output = new float[n];
        library.Multiply(matrix, vector, output);
    }

    [Kernel(64)]
    void Row(uint i)
    {
        float sum = 0;
        for (uint k = 0; k < n; k++) sum += matrix[i * n + k] * vector[k];
        output[i] = sum;
    }

    public void Naive()
    {
        output = new float[n];
        Dispatch(Row, n);
    }
}
