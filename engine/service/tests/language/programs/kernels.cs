public class Kernels : Script
{
    struct Bin { public uint count; public float mass; public int least; }

    const int Side = 5;
    int[] grid = new int[Side * Side];
    uint[] perGroup = new uint[3], slots = new uint[100];
    Bin[] bins = new Bin[2];
    uint next, claims, waveSum, threads;
    int owner = -1;
    Image picture;
    [GroupShared(64)] uint[] tile;
    [GroupShared] uint arrived;

    [Kernel(4, 4)] void Fill(uint2 id, int scale) => grid[id.y * Side + id.x] = (int)(id.x + id.y) * scale;
    [Kernel] void Volume(uint3 id) => Interlocked.Increment(ref threads);
    [Kernel] void Copy(int i, int[] from, int[] to, int add = 1) => to[i] = from[i] + add;
    [Kernel(8, 8)] void Paint(uint2 id) => picture[id] = float4((float2)id / picture.Size, Group.LocalId.x, 1);

    uint GroupSum(uint value)
    {
        tile[Group.LocalIndex] = value;
        Group.Sync();
        for (uint stride = Group.Size / 2; stride > 0; stride >>= 1)
        {
            if (Group.LocalId < stride) tile[Group.LocalId] += tile[Group.LocalId.x + stride];
            Group.Sync();
        }
        return tile[0];
    }

    [Kernel(64)]
    void Sums(uint i)
    {
        Interlocked.Increment(ref arrived);
        uint sum = GroupSum(i < 130 ? 1u : 0);
        if (Group.LocalIndex == 0) perGroup[Group.Id] = sum + arrived * 1000 + Group.Count.x * 100000;
    }

    [Kernel]
    void Atomics(uint i)
    {
        slots[Interlocked.Increment(ref next) - 1] = 1;
        Interlocked.Add(ref bins[i & 1].count, 2);
        Interlocked.Add(ref bins[i & 1].mass, 0.5);
        Interlocked.Min(ref bins[i & 1].least, -(int)i);
        if (Interlocked.CompareExchange(ref owner, (int)i, -1) == -1) Interlocked.Add(ref claims, 1);
    }

    [Kernel]
    void Waves(uint i)
    {
        uint sum = Wave.Sum(i), before = Wave.PrefixSum(1u);
        Assert(before == Wave.Lane);
        if (Wave.IsFirstLane) Interlocked.Add(ref waveSum, sum);
    }

    void Start()
    {
        Dispatch(Fill, uint2(Side, Side), 2);
        Print(grid.Sum(), grid[24]); // 200 16
        Dispatch(Fill, 2, 3, 0);
        Dispatch(Fill, int2(-1, 5), 9);
        Dispatch(Volume, uint3(3, 5, 7));
        Dispatch(Volume, 0);
        Print(grid.Sum(), threads); // 182 105

        int[] a = { 1, 2 }, b = new int[2];
        for (int k = 0; k < 3; k++) { Stream(k).Dispatch(Copy, a.Length, a, b); (a, b) = (b, a); }
        Dispatch(Copy, 1, a, a, add: 10);
        Print(a[0], a[1]); // 14 5

        Dispatch(Sums, 130);
        Print(string.Join(" ", perGroup)); // 364064 364064 364002
        Dispatch(Atomics, 100);
        Print(slots.Sum(), bins[1].count, bins[1].mass, bins[1].least, claims); // 100 100 25 -99 1
        Dispatch(Waves, 128);
        Print(waveSum); // 8128

        picture = new Image(16, 4);
        Dispatch(Paint, picture.Size);
        Print(picture[12, 1].x, picture[12, 1].y, picture[12, 1].z, picture.Width); // 0.75 0.25 4 16
    }
}
