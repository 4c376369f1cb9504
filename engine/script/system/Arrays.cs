// The LINQ and Array methods that take no lambda.
static class _Arrays
{
    public static T Sum<T>(this T[] items) { T sum = default; foreach (var item in items) sum += item; return sum; }
    public static double Average<T>(this T[] items) { double sum = 0; foreach (var item in items) sum += item; return sum / items.Length; }
    public static float Average(this float[] items) => (float)Average<float>(items);
    public static T Min<T>(this T[] items) { T best = items[0]; foreach (var item in items) if (item < best) best = item; return best; }
    public static T Max<T>(this T[] items) { T best = items[0]; foreach (var item in items) if (item > best) best = item; return best; }
    public static T First<T>(this T[] items) => items[0];
    public static T Last<T>(this T[] items) => items[items.Length - 1];
    public static bool Contains<T>(this T[] items, T value) => IndexOf(items, value) >= 0;
    public static T[] ToArray<T>(this T[] items) => items.Clone();
    public static T[] Take<T>(this T[] items, int count) => items[..clamp(count, 0, items.Length)];
    public static T[] Skip<T>(this T[] items, int count) => items[clamp(count, 0, items.Length)..];

    public static int IndexOf<T>(this T[] items, T value)
    {
        for (int i = 0; i < items.Length; i++)
            if (items[i].Equals(value)) return i;
        return -1;
    }

    public static bool SequenceEqual<T>(this T[] items, T[] others)
    {
        if (items.Length != others.Length) return false;
        for (int i = 0; i < items.Length; i++)
            if (!items[i].Equals(others[i])) return false;
        return true;
    }

    public static void Reverse<T>(this T[] items)
    {
        for (int low = 0, high = items.Length - 1; low < high; low++, high--)
            (items[low], items[high]) = (items[high], items[low]);
    }

    public static void Sort<T>(this T[] items, int start, int count)
    {
        T[] part = items[start..(start + count)];
        Array.Sort(part);
        part.CopyTo(items, start);
    }

    // A heap sort.
    public static void Sort<K, V>(this K[] keys, V[] items)
    {
        for (int start = keys.Length / 2 - 1; start >= 0; start--) Sink(keys, items, start, keys.Length);
        for (int end = keys.Length - 1; end > 0; end--)
        {
            Swap(keys, items, 0, end);
            Sink(keys, items, 0, end);
        }
    }

    static void Sink<K, V>(K[] keys, V[] items, int parent, int end)
    {
        for (int child = 2 * parent + 1; child < end; parent = child, child = 2 * child + 1)
        {
            if (child + 1 < end && keys[child] < keys[child + 1]) child++;
            if (!(keys[parent] < keys[child])) return;
            Swap(keys, items, parent, child);
        }
    }

    static void Swap<K, V>(K[] keys, V[] items, int a, int b)
    {
        (keys[a], keys[b]) = (keys[b], keys[a]);
        (items[a], items[b]) = (items[b], items[a]);
    }
}
