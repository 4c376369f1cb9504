public enum Reduction { Sum, Min, Max }

/// The sum, the least or the greatest of many numbers or vectors. Of none, each is zero.
/// Give it a lambda, or override `Item`, to reduce values that are computed and never stored.
public class Reduce<T> : Library
{
    const uint Width = 256, PerThread = 8, Tile = Width * PerThread, MostGroups = 2048, MostFolders = 1 << 18;

    /// What the last run gave. It stays on the device until CPU code reads it.
    [ReadOnly] public T result;

    protected T[] values;
    Reduction reduction;
    T[] partials = new T[MostGroups];
    /// A copy of an array of several dimensions, or what each thread has made of a lambda's values.
    T[] flat = new T[0];

    class Tree : GroupReduce<T>
    {
        protected override T Combine(T a, T b) => Both(a, b);
    }
    Tree tree = new();

    protected virtual T Item(uint i) => values[i];

    protected virtual T Combine(T a, T b)
    {
        if (reduction == Reduction.Sum) return a + b;
        if (reduction == Reduction.Min) return min(a, b);
        return max(a, b);
    }

    /// A value that changes nothing when it is combined with the items.
    protected virtual T Neutral()
    {
        if (reduction == Reduction.Sum) return default;
        return Item(0);
    }

    T Both(T a, T b) => Combine(a, b);

    [Kernel(Width)]
    void Gather(uint thread, uint count)
    {
        T value = Neutral();
        for (uint start = Group.Id.x * Tile; start < count; start += Group.Count.x * Tile)
        {
            uint i = start + Group.LocalIndex;
            if (start + Tile <= count)
            {
                // Eight loads at once keep the memory busy.
                T a = Item(i), b = Item(i + Width), c = Item(i + 2 * Width), d = Item(i + 3 * Width);
                T e = Item(i + 4 * Width), f = Item(i + 5 * Width), g = Item(i + 6 * Width), h = Item(i + 7 * Width);
                value = Combine(value, Combine(Combine(Combine(a, b), Combine(c, d)), Combine(Combine(e, f), Combine(g, h))));
            }
            else
            {
                for (; i < count; i += Width) value = Combine(value, Item(i));
            }
        }
        value = tree.Run(value);
        if (Group.LocalIndex == 0) partials[Group.Id.x] = value;
    }

    [Kernel(Width)]
    void Finish(uint thread, uint groups)
    {
        T value = Neutral();
        for (uint i = thread; i < groups; i += Width) value = Combine(value, partials[i]);
        value = tree.Run(value);
        if (thread == 0) result = value;
    }

    [Kernel(Width)] void Flatten2D(int i, T[,] items) => flat[i] = items[i / items.GetLength(1), i % items.GetLength(1)];

    [Kernel(Width)]
    void Flatten3D(int i, T[,,] items)
    {
        int row = i / items.GetLength(2);
        flat[i] = items[row / items.GetLength(1), row % items.GetLength(1), i % items.GetLength(2)];
    }

    [Kernel(Width)]
    void Fold(int thread, int count, Func<int, T> item)
    {
        T value = item(thread);
        for (uint i = (uint)thread + MostFolders; i < (uint)count; i += MostFolders) value = Combine(value, item((int)i));
        flat[thread] = value;
    }

    /// Reduces `Item(0)` to `Item(count - 1)` into `result`, and reads nothing back.
    public void Run(uint count, Reduction how)
    {
        reduction = how;
        if (count == 0)
        {
            result = default;
            return;
        }
        uint groups = min((count - 1) / Tile + 1, MostGroups);
        Dispatch(Gather, groups * Width, count);
        Dispatch(Finish, Width, groups);
    }

    public void Run(T[] items, Reduction how)
    {
        values = items;
        Run((uint)items.Length, how);
    }

    public void Run(T[,] items, Reduction how)
    {
        if (flat.Length != items.Length) flat = new T[items.Length];
        Dispatch(Flatten2D, items.Length, items);
        Run(flat, how);
    }

    public void Run(T[,,] items, Reduction how)
    {
        if (flat.Length != items.Length) flat = new T[items.Length];
        Dispatch(Flatten3D, items.Length, items);
        Run(flat, how);
    }

    /// Of `item(0)` to `item(count - 1)`, which are never all stored.
    public void Run(int count, Func<int, T> item, Reduction how)
    {
        int threads = clamp(count, 0, (int)MostFolders);
        if (flat.Length != threads) flat = new T[threads];
        reduction = how;
        Dispatch(Fold, threads, count, item);
        Run(flat, how);
    }

    public T Sum(int count, Func<int, T> item) { Run(count, item, Reduction.Sum); return result; }
    public T Min(int count, Func<int, T> item) { Run(count, item, Reduction.Min); return result; }
    public T Max(int count, Func<int, T> item) { Run(count, item, Reduction.Max); return result; }
    public T Sum<S>(S[] items, Func<S, T> selector) => Sum(items.Length, i => selector(items[i]));
    public T Min<S>(S[] items, Func<S, T> selector) => Min(items.Length, i => selector(items[i]));
    public T Max<S>(S[] items, Func<S, T> selector) => Max(items.Length, i => selector(items[i]));
    public T Sum(T[] items) { Run(items, Reduction.Sum); return result; }
    public T Min(T[] items) { Run(items, Reduction.Min); return result; }
    public T Max(T[] items) { Run(items, Reduction.Max); return result; }
    public T Sum(T[,] items) { Run(items, Reduction.Sum); return result; }
    public T Min(T[,] items) { Run(items, Reduction.Min); return result; }
    public T Max(T[,] items) { Run(items, Reduction.Max); return result; }
    public T Sum(T[,,] items) { Run(items, Reduction.Sum); return result; }
    public T Min(T[,,] items) { Run(items, Reduction.Min); return result; }
    public T Max(T[,,] items) { Run(items, Reduction.Max); return result; }
    public T Sum(uint count) { Run(count, Reduction.Sum); return result; }
    public T Min(uint count) { Run(count, Reduction.Min); return result; }
    public T Max(uint count) { Run(count, Reduction.Max); return result; }
}
