// Twelve arrays in one kernel, one array under two names, and empty arrays.
public class Bindings : Script
{
    float[] a = { 1, 1 }, b = { 2, 2 }, c = { 3, 3, 3 }, d = { 4, 4 }, e = { 5, 5 }, f = { 6, 6 };
    float3[] g = { float3(0, 0, 7), float3(0, 0, 7) };
    int[] h = { 8, 8 }, j = { 9, 9 }, counter = { 0 }, nothing = new int[0];
    float[] result = new float[2], alias;
    uint launches;

    [Kernel]
    void Gather(uint i)
    {
        result[i] = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i].z + h[i] + j[i] + c.Length;
        if (i < nothing.Length) result[i] = nothing[i];
        a[i] += 100;
        Interlocked.Increment(ref counter[0]);
        Interlocked.Increment(ref launches);
        Assert(i < 2);
    }

    static void Add(float[] from, float[] to, uint i) => to[i] += from[i];

    [Kernel]
    void Combine(uint i, float[] from, float[] to)
    {
        Add(from, to, i);
        Add(alias, to, i);
    }

    void Start()
    {
        Dispatch(Gather, 2);
        h[1] = 18;
        Dispatch(Gather, 2);
        Assert(result[0] == 148 && result[1] == 158 && a[1] == 201 && counter[0] == 4 && launches == 4);
        alias = b;
        Dispatch(Combine, 2, d, e);
        Dispatch(Combine, 2, b, b);
        Assert(e[0] == 11 && alias[1] == 8);
    }
}
