// The device's peak bandwidth: neighbouring threads read neighbouring float4s, and write next to nothing.
public class Bandwidth : Script
{
    public uint n;
    public float4[] values;
    public float[] output;

    [Kernel(256)]
    void Read(uint i)
    {
        uint first = i / 256 * 2048 + i % 256;
        float4 sum = values[first] + values[first + 256] + values[first + 512] + values[first + 768]
            + values[first + 1024] + values[first + 1280] + values[first + 1536] + values[first + 1792];
        output[i] = sum.x + sum.y + sum.z + sum.w;
    }

    public void Peak()
    {
        output = new float[n / 32];
        Dispatch(Read, n / 32);
    }
}
