/// Prefix sums of `int`, `uint` or `float`. Each group adds up its share, one group sums the shares, and each
/// group then sums its share again from the right start: no group waits for another.
/// Override `Item` and `Store` to sum values that are computed, or to use each sum at once.
public class Scan<T> : Library
{
    // With an odd number of items a thread, neighbours never meet in a bank of shared memory.
    const uint Width = 256, PerThread = 7, Tile = Width * PerThread, MostGroups = 2048;

    /// The sum of all the items of the last run.
    [ReadOnly] public T total;

    protected T[] values, sums;
    bool inclusive;
    uint count, share, groups;
    T[] starts = new T[MostGroups];

    [GroupShared(Tile)] T[] tile;
    GroupReduce<T> adder = new();
    GroupScan<T> scanner = new();

    /// It is called twice for each item, and must give the same both times.
    protected virtual T Item(uint i) => values[i];

    /// Gets each item with the sum of those before it.
    protected virtual void Store(uint i, T before, T item)
    {
        if (inclusive) before += item;
        sums[i] = before;
    }

    T ItemOrZero(uint i)
    {
        if (i < count) return Item(i);
        return default;
    }

    [Kernel(Width)]
    void AddShares(uint thread)
    {
        uint first = Group.Id.x * share;
        T sum = default;
        for (uint i = first + Group.LocalIndex; i < min(first + share, count); i += Tile)
        {
            T a = Item(i), b = ItemOrZero(i + Width), c = ItemOrZero(i + 2 * Width), d = ItemOrZero(i + 3 * Width);
            T e = ItemOrZero(i + 4 * Width), f = ItemOrZero(i + 5 * Width), g = ItemOrZero(i + 6 * Width);
            sum += a + b + c + d + e + f + g;
        }
        sum = adder.Run(sum);
        if (Group.LocalIndex == 0) starts[Group.Id.x] = sum;
    }

    [Kernel(Width)]
    void FindStarts(uint thread)
    {
        uint each = (groups - 1) / Width + 1, first = thread * each, end = min(first + each, groups);
        T sum = default;
        for (uint i = first; i < end; i++) sum += starts[i];
        T start = scanner.Run(sum, out T all);
        for (uint i = first; i < end; i++)
        {
            T next = start + starts[i];
            starts[i] = start;
            start = next;
        }
        if (thread == 0) total = all;
    }

    void Emit(uint start, uint k, T item)
    {
        uint at = Group.LocalIndex + k * Width;
        if (start + at < count) Store(start + at, tile[at], item);
    }

    [Kernel(Width)]
    void SumShares(uint thread)
    {
        uint t = Group.LocalIndex, first = Group.Id.x * share, own = t * PerThread;
        T carried = starts[Group.Id.x];
        for (uint start = first; start < min(first + share, count); start += Tile)
        {
            // Neighbours read neighbouring items; through the tile, each thread gets a run of them instead.
            uint i = start + t;
            T a = ItemOrZero(i), b = ItemOrZero(i + Width), c = ItemOrZero(i + 2 * Width), d = ItemOrZero(i + 3 * Width);
            T e = ItemOrZero(i + 4 * Width), f = ItemOrZero(i + 5 * Width), g = ItemOrZero(i + 6 * Width);
            tile[t] = a; tile[t + Width] = b; tile[t + 2 * Width] = c; tile[t + 3 * Width] = d;
            tile[t + 4 * Width] = e; tile[t + 5 * Width] = f; tile[t + 6 * Width] = g;
            Group.Sync();

            T sum = default;
            for (uint k = 0; k < PerThread; k++) sum += tile[own + k];
            T before = carried + scanner.Run(sum, out T all);
            carried += all;
            for (uint k = 0; k < PerThread; k++)
            {
                T next = before + tile[own + k];
                tile[own + k] = before;
                before = next;
            }
            Group.Sync();

            Emit(start, 0, a); Emit(start, 1, b); Emit(start, 2, c); Emit(start, 3, d);
            Emit(start, 4, e); Emit(start, 5, f); Emit(start, 6, g);
        }
    }

    /// The first half of `Run`. After it `total` is known, and `Store` has not been called.
    public void Begin(uint items)
    {
        count = items;
        if (count == 0)
        {
            total = default;
            return;
        }
        share = ((count - 1) / Tile / MostGroups + 1) * Tile;
        groups = (count - 1) / share + 1;
        Dispatch(AddShares, groups * Width);
        Dispatch(FindStarts, Width);
    }

    /// The second half of `Run`.
    public void End()
    {
        if (count > 0) Dispatch(SumShares, groups * Width);
    }

    /// Calls `Store` for `Item(0)` to `Item(items - 1)`.
    public void Run(uint items)
    {
        Begin(items);
        End();
    }

    /// `into[i]` becomes the sum of the items before `i`. The two may be one array.
    public void Exclusive(T[] items, T[] into) => Run(items, into, false);

    /// `into[i]` becomes the sum of the items up to and with `i`. The two may be one array.
    public void Inclusive(T[] items, T[] into) => Run(items, into, true);

    void Run(T[] items, T[] into, bool withOwn)
    {
        Assert(into.Length >= items.Length, $"{items.Length} sums do not fit in an array of {into.Length}");
        values = items;
        sums = into;
        inclusive = withOwn;
        Run((uint)items.Length);
    }
}
