// Interlocked on every kind of memory, beside plain accesses to the same memory.
public class Atomics : Script
{
    struct Cell { public float3 force; public int hits; public bool seen; public float2x2 other; }

    uint count, bits, winners, owner;
    int lowest = 1000, down;
    float sum = 0.5f, highest;
    float3 centre;
    Cell[] cells = new Cell[2], copies = new Cell[2];
    float3[] forces = new float3[2];
    uint[] tickets = new uint[100];
    [GroupShared(2)] float[] tile;

    static void Push(ref float place, float by) => Interlocked.Add(ref place, by);

    [Kernel(32)]
    void Update(uint i)
    {
        tickets[Interlocked.Increment(ref count) - 1] = 1;
        Interlocked.Decrement(ref down);
        Interlocked.Or(ref bits, 1u << (int)(i % 8));
        Interlocked.Min(ref lowest, (int)i - 5);
        Interlocked.Add(ref sum, i);
        Interlocked.Max(ref highest, i * 0.5f);
        Interlocked.Add(ref centre.y, 1f);
        if (Interlocked.CompareExchange(ref owner, i + 1, 0u) == 0) Interlocked.Increment(ref winners);
        Push(ref cells[i % 2].force.z, 2);
        Push(ref forces[i % 2].y, 1);
        Interlocked.Add(ref cells[i % 2].hits, 1);
    }

    [Kernel(32)]
    void Mixed(uint i)
    {
        if (i < 2) tile[i] = 1;
        Group.Sync();
        Interlocked.Add(ref tile[i % 2], 0.25f);
        Interlocked.Add(ref cells[i % 2].hits, 1);
        Group.Sync();
        if (i >= 2) return;
        Cell cell = cells[i];
        cell.seen = true;
        cell.force.x = tile[i];
        cell.other[1].y = 3;
        cells[i] = cell;
        cells[i].force.xy += 1;
        copies[i] = cells[i];
    }

    void Start()
    {
        Dispatch(Update, 100);
        Dispatch(Mixed, 32);
        Assert(count == 100 && down == -100 && bits == 255 && lowest == -5 && sum == 4950.5f && highest == 49.5f && winners == 1);
        Assert(all(centre == float3(0, 100, 0)) && all(forces[1] == float3(0, 50, 0)));
        foreach (uint ticket in tickets) Assert(ticket == 1);
        Assert(all(copies[1].force == float3(6, 1, 100)) && cells[1].hits == 66 && cells[1].seen && copies[0].other[1].y == 3);
        Assert(Interlocked.Exchange(ref count, 7u) == 100 && Interlocked.Add(ref count, 3u) == 10);
    }
}
