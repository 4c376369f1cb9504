// `Array`, and the LINQ methods that an array has versions of: these make no objects, so they cost a kernel little.
static class _Array
{
    public static T[] Empty<T>() => new T[0];
    public static bool Exists<T>(T[] items, Predicate<T> test) => FindIndex(items, test) >= 0;
    public static bool TrueForAll<T>(T[] items, Predicate<T> test) => !Exists(items, item => !test(item));
    public static T Find<T>(T[] items, Predicate<T> test) => FindIndex(items, test) is var at and >= 0 ? items[at] : default;
    public static T FindLast<T>(T[] items, Predicate<T> test) { for (int i = items.Length - 1; i >= 0; i--) if (test(items[i])) return items[i]; return default; }
    public static T[] FindAll<T>(T[] items, Predicate<T> test) => new List<T>(items).FindAll(test).ToArray();
    public static void ForEach<T>(T[] items, Action<T> action) { foreach (var item in items) action(item); }
    public static void Reverse<T>(T[] items) => Reverse(items, 0, items.Length);
    public static int BinarySearch<T>(T[] items, T value) => BinarySearch(items, 0, items.Length, value);
    public static void Sort<T>(T[] items, Comparison<T> comparison) => _Sorting.Sort(items, 0, items.Length, comparison);
    public static void Sort<T>(T[] items, IComparer<T> comparer) => _Sorting.Sort(items, 0, items.Length, comparer.Compare);

    public static R[] ConvertAll<T, R>(T[] items, Converter<T, R> convert)
    {
        var results = new R[items.Length];
        for (int i = 0; i < items.Length; i++) results[i] = convert(items[i]);
        return results;
    }

    public static int FindIndex<T>(T[] items, Predicate<T> test)
    {
        for (int i = 0; i < items.Length; i++)
            if (test(items[i])) return i;
        return -1;
    }

    public static int IndexOf<T>(T[] items, T value, int start = 0)
    {
        for (int i = start; i < items.Length; i++)
            if (items[i].Equals(value)) return i;
        return -1;
    }

    public static int LastIndexOf<T>(T[] items, T value)
    {
        int at = items.Length - 1;
        while (at >= 0 && !items[at].Equals(value)) at--;
        return at;
    }

    /// The index of the value in sorted items, or else the complement (`~`) of where it would go.
    public static int BinarySearch<T>(T[] items, int start, int count, T value)
    {
        int low = start, high = start + count - 1;
        while (low <= high)
        {
            int middle = low + (high - low) / 2, order = items[middle].CompareTo(value);
            if (order == 0) return middle;
            if (order < 0) low = middle + 1; else high = middle - 1;
        }
        return ~low;
    }

    public static void Reverse<T>(T[] items, int start, int count)
    {
        for (int low = start, high = start + count - 1; low < high; low++, high--)
            (items[low], items[high]) = (items[high], items[low]);
    }

    public static void Sort<T>(T[] items, int start, int count)
    {
        T[] part = items[start..(start + count)];
        Array.Sort(part);
        part.CopyTo(items, start);
    }

    /// Moves the items with their keys.
    public static void Sort<K, V>(K[] keys, V[] items)
    {
        int[] order = _Sorting.Order(keys.Length, (left, right) => keys[left].CompareTo(keys[right]));
        var (oldKeys, oldItems) = (keys.Clone(), items.Clone());
        for (int i = 0; i < order.Length; i++) (keys[i], items[i]) = (oldKeys[order[i]], oldItems[order[i]]);
    }
}

static class _Sorting
{
    public static void SortAll<T>(T[] items) => Sort(items, 0, items.Length, (left, right) => left.CompareTo(right));

    // The indices from 0 up, in the order that a comparison of them gives.
    public static int[] Order(int count, Comparison<int> comparison)
    {
        var order = new int[count];
        for (int i = 0; i < count; i++) order[i] = i;
        Sort(order, 0, count, comparison);
        return order;
    }

    // A merge sort, so equal items keep their order.
    public static void Sort<T>(T[] items, int start, int count, Comparison<T> comparison)
    {
        T[] source = items[start..(start + count)], merged = new T[count];
        for (int run = 1; run < count; run *= 2)
        {
            for (int first = 0; first < count; first += 2 * run)
            {
                int middle = min(first + run, count), end = min(middle + run, count), left = first, right = middle;
                for (int at = first; at < end; at++)
                {
                    bool takesLeft = right == end || (left < middle && comparison(source[left], source[right]) <= 0);
                    merged[at] = source[takesLeft ? left++ : right++];
                }
            }
            (source, merged) = (merged, source);
        }
        source.CopyTo(items, start);
    }
}

static class _Arrays
{
    public static T Sum<T>(this T[] items) { T sum = default; foreach (var item in items) sum += item; return sum; }
    public static float Sum(this float[] items) { double sum = 0; foreach (var item in items) sum += item; return (float)sum; }
    public static double Average<T>(this T[] items) { RequireItems(items.Length); double sum = 0; foreach (var item in items) sum += item; return sum / items.Length; }
    public static float Average(this float[] items) => (float)Average<float>(items);
    public static T Min<T>(this T[] items) { T best = First(items); foreach (var item in items) if (item.CompareTo(best) < 0) best = item; return best; }
    public static T Max<T>(this T[] items) { T best = First(items); foreach (var item in items) if (item.CompareTo(best) > 0) best = item; return best; }
    public static T First<T>(this T[] items) { RequireItems(items.Length); return items[0]; }
    public static T Last<T>(this T[] items) { RequireItems(items.Length); return items[items.Length - 1]; }
    public static int IndexOf<T>(this T[] items, T value) => _Array.IndexOf(items, value);
    public static bool Contains<T>(this T[] items, T value) => _Array.IndexOf(items, value) >= 0;
    public static int GetUpperBound<T>(this T[] items, int dimension) => items.Length - 1;
    public static int GetUpperBound<T>(this T[,] items, int dimension) => (dimension == 0 ? items.GetLength(0) : items.GetLength(1)) - 1;
    public static T[] ToArray<T>(this T[] items) => items.Clone();
    public static T[] Take<T>(this T[] items, int count) => items[..clamp(count, 0, items.Length)];
    public static T[] Skip<T>(this T[] items, int count) => items[clamp(count, 0, items.Length)..];
    public static T[] Reverse<T>(this T[] items) { T[] copy = items.Clone(); _Array.Reverse(copy); return copy; }
    public static void Sort<T>(this T[] items, int start, int count) => _Array.Sort(items, start, count);
    public static void Sort<K, V>(this K[] keys, V[] items) => _Array.Sort(keys, items);

    public static bool SequenceEqual<T>(this T[] items, T[] others)
    {
        if (items.Length != others.Length) return false;
        for (int i = 0; i < items.Length; i++)
            if (!items[i].Equals(others[i])) return false;
        return true;
    }

    static void RequireItems(int count)
    {
        if (count == 0) throw new InvalidOperationException("Sequence contains no elements");
    }
}
