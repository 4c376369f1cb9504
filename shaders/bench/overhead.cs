// A tiled matrix product, line for line the same as overhead.wgsl, to show what the script language costs.
public class Overhead : Script
{
    public uint n;
    public float[] a, b, output;
    [GroupShared(256)] float[] tileA;
    [GroupShared(256)] float[] tileB;

    [Kernel(16, 16)]
    void Product(uint2 id)
    {
        uint x = Group.LocalId.x, y = Group.LocalId.y;
        float sum = 0;
        for (uint start = 0; start < n; start += 16)
        {
            tileA[y * 16 + x] = a[id.y * n + start + x];
            tileB[y * 16 + x] = b[(start + y) * n + id.x];
            Group.Sync();
            for (uint k = 0; k < 16; k++) sum += tileA[y * 16 + k] * tileB[k * 16 + x];
            Group.Sync();
        }
        output[id.y * n + id.x] = sum;
    }

    public void Multiply()
    {
        output = new float[n * n];
        Dispatch(Product, uint2(n, n));
    }
}
