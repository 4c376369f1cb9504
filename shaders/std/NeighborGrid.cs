/// How far a search of a `NeighborGrid` has come.
public struct NeighborSearch<V>
{
    /// The point that `Next` has found.
    public int index;
    /// From the place that is searched around to that point.
    public V offset;

    V center;
    uint cellsBegun, at, end;
}

/// Finds the points within a radius of any place, in kernels or on the CPU. `V` is `float2` or `float3`.
/// Space is cut into cells as wide as the radius, and the points are sorted by a hash of their cell, so it needs no bounds.
/// Give it a lambda for points that are part of something else.
public class NeighborGrid<V> : Library
{
    const int LeastBucketBits = 10;

    /// Each point's bucket, number and position, in the order of the buckets.
    uint[] buckets = new uint[0], order = new uint[0];
    V[] sorted = new V[0];
    /// Where each bucket's points begin there, and then where the last ends.
    uint[] starts = new uint[2];
    uint bucketMask;
    uint3 strides;
    float radiusSquared, cellsPerUnit;
    RadixSort<uint> sorter = new();

    static int3 InSpace(float2 cell) => int3((int2)cell, 0);
    static int3 InSpace(float3 cell) => (int3)cell;
    static uint CellsAround(float2 place) => 9;
    static uint CellsAround(float3 place) => 27;

    int3 CellOf(V place) => InSpace(floor(place * cellsPerUnit));

    uint Hash(int3 cell) => ((uint)cell.x + (uint)cell.y * strides.y + (uint)cell.z * strides.z) & bucketMask;

    [Kernel]
    void FindBuckets(int i, Func<int, V> position)
    {
        buckets[i] = Hash(CellOf(position(i)));
        order[i] = (uint)i;
    }

    [Kernel] void Gather(int i, Func<int, V> position) => sorted[i] = position((int)order[i]);

    [Kernel]
    void FindStarts(uint bucket)
    {
        uint low = 0, high = (uint)buckets.Length;
        while (low < high)
        {
            uint middle = (low + high) / 2;
            if (buckets[middle] < bucket) low = middle + 1;
            else high = middle;
        }
        starts[bucket] = low;
    }

    /// Takes a copy of `position(0)` to `position(count - 1)`, so a kernel may move the points while it searches.
    public void Build(int count, Func<int, V> position, float radius)
    {
        Assert(radius > 0, $"the radius must be above 0, not {radius}");
        radiusSquared = radius * radius;
        // A little wider, so that rounding does not put two neighbours two cells apart.
        cellsPerUnit = 0.999f / radius;

        int bits = LeastBucketBits;
        while (1 << bits < count) bits++;
        uint bucketCount = 1u << bits;
        bucketMask = bucketCount - 1;
        // These shares, the reciprocals of the plastic number and of its square, spread any block of cells evenly. No two
        // of the cells around one get the same bucket, so no point is found twice.
        strides = uint3(1, (uint)(bucketCount * 0.75487767), (uint)(bucketCount * 0.56984029));

        if (sorted.Length != count)
        {
            buckets = new uint[count];
            order = new uint[count];
            sorted = new V[count];
        }
        if ((uint)starts.Length != bucketCount + 1) starts = new uint[bucketCount + 1];
        Dispatch(FindBuckets, count, position);
        sorter.Sort(buckets, order, (uint)bits);
        Dispatch(Gather, count, position);
        Dispatch(FindStarts, starts.Length);
    }

    public void Build(V[] points, float radius) => Build(points.Length, i => points[i], radius);
    public void Build<S>(S[] items, Func<S, V> position, float radius) => Build(items.Length, i => position(items[i]), radius);

    /// Calls `visit` with the number of each point within the radius.
    public void ForEach(V place, Action<int> visit)
    {
        for (var near = Around(place); Next(ref near);) visit(near.index);
    }

    /// Begins a search: `for (var near = grid.Around(place); grid.Next(ref near);)`.
    public NeighborSearch<V> Around(V place) => new NeighborSearch<V> { center = place };

    /// Goes on to another point within the radius, if there is one. A point at the place itself is found too.
    public bool Next(ref NeighborSearch<V> search)
    {
        while (search.at < search.end || search.cellsBegun < CellsAround(search.center))
        {
            if (search.at == search.end)
            {
                // The first nine are in the centre's own layer.
                int cell = (int)search.cellsBegun++;
                uint bucket = Hash(CellOf(search.center) + int3(cell, cell / 3, cell / 9 + 1) % 3 - 1);
                search.at = starts[bucket];
                search.end = starts[bucket + 1];
                continue;
            }
            uint at = search.at++;
            search.offset = sorted[at] - search.center;
            if (dot(search.offset, search.offset) > radiusSquared) continue;
            search.index = (int)order[at];
            return true;
        }
        return false;
    }
}
