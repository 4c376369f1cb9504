// The device's peak arithmetic: sixteen independent chains of multiply-adds in each thread, and almost no memory.
public class Arithmetic : Script
{
    public uint n;
    // Fields, so that no compiler can work the chains out beforehand.
    public float scale = 0.999f, shift = 0.25f;
    public float[] output;

    [Kernel(256)]
    void Chains(uint i)
    {
        float s = scale, t = shift;
        float4 a = float4(0, 1, 2, 3) + i % 256, b = a + 4, c = a + 8, d = a + 12;
        for (uint round = 0; round < 128; round++)
        {
            a = a * s + t; b = b * s + t; c = c * s + t; d = d * s + t;
            a = a * s + t; b = b * s + t; c = c * s + t; d = d * s + t;
            a = a * s + t; b = b * s + t; c = c * s + t; d = d * s + t;
            a = a * s + t; b = b * s + t; c = c * s + t; d = d * s + t;
        }
        output[i] = dot(a + b + c + d, float4(1, 1, 1, 1));
    }

    public void Peak()
    {
        output = new float[n];
        Dispatch(Chains, n);
    }
}
