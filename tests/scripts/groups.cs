// Groups and waves, at any width of wave. The helpers need the built-ins to stay uniform.
public class Groups : Script
{
    uint total, leaders, waves;
    uint[] limits = { 3 }, exchange = new uint[64], seen = new uint[7 * 5 * 3];
    [GroupShared(64)] uint[] tile;

    uint Rotate(uint value)
    {
        if (Group.Id.x > 100) return 0;
        for (uint turn = 0; turn < limits[0] + Group.Id.y; turn++)
        {
            tile[Group.LocalIndex] = value;
            Group.Sync();
            value = tile[(Group.LocalIndex + 1) % Group.Size.x];
            Group.Sync();
        }
        return value;
    }

    [Kernel(64)]
    void Share(uint i)
    {
        exchange[i] = Rotate(i);
        Group.Sync();
        Assert(exchange[63 - i] == (66 - i) % 64 && Group.Count.x == 1);
    }

    [Kernel(16, 8)]
    void Waves(uint2 id)
    {
        uint sum = Wave.Sum(id.x);
        if (Wave.IsFirstLane) { Interlocked.Add(ref total, sum); Interlocked.Increment(ref leaders); }
        if (Wave.Lane == 0) Interlocked.Increment(ref waves);
        Assert(Wave.PrefixSum(1u) == Wave.Lane);
        Assert(Wave.Max(Wave.Lane) == Wave.Size - 1);
        Assert(Wave.Shuffle(Wave.Lane + 5, 0) == 5);
        Assert(Wave.All(id.y < 8));
    }

    [Kernel(4, 2, 2)] void Visit(uint3 id) => seen[id.x + 7 * (id.y + 5 * id.z)] += 1;

    void Start()
    {
        Dispatch(Share, 64);
        Dispatch(Waves, uint2(16, 8));
        Dispatch(Visit, uint3(7, 5, 3));
        Dispatch(Visit, uint3(7, 0, 3));
        Assert(total == 8 * 120 && leaders == waves);
        foreach (uint visits in seen) Assert(visits == 1);
    }
}
