public class Squares : Script
{
    [Range(1, 1024)] public uint n = 64;

    float[] squares;

    [Kernel(64)]
    void Square(uint i)
    {
        squares[i] = i * i;
    }

    void Start()
    {
        squares = new float[n];
        Dispatch(Square, n);
        Print($"The last is {squares[n - 1]}");
    }
}
