/// LINQ. As in .NET, what gives a sequence does its work only as that is gone through.
public static class Enumerable
{
    public static IEnumerable<int> Range(int start, int count) { for (int i = 0; i < count; i++) yield return start + i; }
    public static IEnumerable<T> Repeat<T>(T item, int count) { for (int i = 0; i < count; i++) yield return item; }
    public static IEnumerable<T> Empty<T>() { yield break; }

    // Sequences from sequences.
    public static IEnumerable<T> AsEnumerable<T>(this IEnumerable<T> items) => items;
    public static IEnumerable<R> Select<T, R>(this IEnumerable<T> items, Func<T, R> map) { foreach (var item in items) yield return map(item); }
    public static IEnumerable<R> Select<T, R>(this IEnumerable<T> items, Func<T, int, R> map) { int index = 0; foreach (var item in items) yield return map(item, index++); }
    public static IEnumerable<T> Where<T>(this IEnumerable<T> items, Func<T, bool> test) { foreach (var item in items) if (test(item)) yield return item; }
    public static IEnumerable<T> Where<T>(this IEnumerable<T> items, Func<T, int, bool> test) { int index = 0; foreach (var item in items) if (test(item, index++)) yield return item; }
    public static IEnumerable<(int Index, T Item)> Index<T>(this IEnumerable<T> items) => items.Select((item, index) => (index, item));
    public static IEnumerable<R> OfType<R, T>(this IEnumerable<T> items) { foreach (var item in items) if (item is R match) yield return match; }
    public static IEnumerable<R> Cast<R, T>(this IEnumerable<T> items) { foreach (var item in items) yield return (R)item; }
    public static IEnumerable<R> Cast<R, T>(this T[,] items) { foreach (var item in items) yield return (R)item; }
    public static IEnumerable<R> Cast<R, T>(this T[,,] items) { foreach (var item in items) yield return (R)item; }
    public static IEnumerable<T> Concat<T>(this IEnumerable<T> items, IEnumerable<T> more) { foreach (var item in items) yield return item; foreach (var item in more) yield return item; }
    public static IEnumerable<T> Append<T>(this IEnumerable<T> items, T last) => items.Concat(Repeat(last, 1));
    public static IEnumerable<T> Prepend<T>(this IEnumerable<T> items, T first) => Repeat(first, 1).Concat(items);
    public static IEnumerable<T> DefaultIfEmpty<T>(this IEnumerable<T> items, T otherwise = default) { bool isEmpty = true; foreach (var item in items) { isEmpty = false; yield return item; } if (isEmpty) yield return otherwise; }
    public static IEnumerable<T> Reverse<T>(this IEnumerable<T> items) { var all = items.ToList(); for (int i = all.Count - 1; i >= 0; i--) yield return all[i]; }
    public static IEnumerable<T> Skip<T>(this IEnumerable<T> items, int count) => items.Where((item, index) => index >= count);
    public static IEnumerable<T> SkipLast<T>(this IEnumerable<T> items, int count) { T[] all = items.ToArray(); return all.Take(all.Length - count); }
    public static IEnumerable<T> TakeLast<T>(this IEnumerable<T> items, int count) { T[] all = items.ToArray(); return all.Skip(all.Length - count); }
    public static IEnumerable<T> TakeWhile<T>(this IEnumerable<T> items, Func<T, bool> test) { foreach (var item in items) if (test(item)) yield return item; else break; }
    public static IEnumerable<R> SelectMany<T, R>(this IEnumerable<T> items, Func<T, IEnumerable<R>> parts) => items.SelectMany(parts, (item, part) => part);
    public static IEnumerable<R> SelectMany<T, R>(this IEnumerable<T> items, Func<T, int, IEnumerable<R>> parts) => items.Select(parts).SelectMany(each => each);
    public static IEnumerable<(A First, B Second)> Zip<A, B>(this IEnumerable<A> items, IEnumerable<B> others) => items.Zip(others, (first, second) => (first, second));

    public static IEnumerable<R> SelectMany<T, P, R>(this IEnumerable<T> items, Func<T, IEnumerable<P>> parts, Func<T, P, R> map)
    {
        foreach (var item in items)
            foreach (var part in parts(item)) yield return map(item, part);
    }

    public static IEnumerable<R> Zip<A, B, R>(this IEnumerable<A> items, IEnumerable<B> others, Func<A, B, R> map)
    {
        var (first, second) = (items.GetEnumerator(), others.GetEnumerator());
        while (first.MoveNext() && second.MoveNext()) yield return map(first.Current, second.Current);
    }

    public static IEnumerable<T> Take<T>(this IEnumerable<T> items, int count)
    {
        var source = items.GetEnumerator();
        for (int taken = 0; taken < count && source.MoveNext(); taken++) yield return source.Current;
    }

    public static IEnumerable<T> SkipWhile<T>(this IEnumerable<T> items, Func<T, bool> test)
    {
        bool skips = true;
        foreach (var item in items)
        {
            skips = skips && test(item);
            if (!skips) yield return item;
        }
    }

    public static IEnumerable<T[]> Chunk<T>(this IEnumerable<T> items, int size)
    {
        var chunk = new List<T>();
        foreach (var item in items)
        {
            chunk.Add(item);
            if (chunk.Count < size) continue;
            yield return chunk.ToArray();
            chunk.Clear();
        }
        if (chunk.Count > 0) yield return chunk.ToArray();
    }

    // Sets and groups.
    public static IEnumerable<T> Distinct<T>(this IEnumerable<T> items) => items.DistinctBy(item => item);
    public static IEnumerable<T> DistinctBy<T, K>(this IEnumerable<T> items, Func<T, K> key) { var seen = new HashSet<K>(); foreach (var item in items) if (seen.Add(key(item))) yield return item; }
    public static IEnumerable<T> Union<T>(this IEnumerable<T> items, IEnumerable<T> others) => items.Concat(others).Distinct();
    public static IEnumerable<T> Intersect<T>(this IEnumerable<T> items, IEnumerable<T> others) { var left = others.ToHashSet(); foreach (var item in items) if (left.Remove(item)) yield return item; }
    public static IEnumerable<T> Except<T>(this IEnumerable<T> items, IEnumerable<T> others) { var seen = others.ToHashSet(); foreach (var item in items) if (seen.Add(item)) yield return item; }
    public static IEnumerable<IGrouping<K, T>> GroupBy<T, K>(this IEnumerable<T> items, Func<T, K> key) => items.GroupBy(key, item => item);
    public static IEnumerable<IGrouping<K, E>> GroupBy<T, K, E>(this IEnumerable<T> items, Func<T, K> key, Func<T, E> element) { foreach (var group in items.ToLookup(key, element)) yield return group; }
    public static IEnumerable<R> GroupBy<T, K, R>(this IEnumerable<T> items, Func<T, K> key, Func<K, IEnumerable<T>, R> map) => items.GroupBy(key).Select(group => map(group.Key, group));
    public static IEnumerable<KeyValuePair<K, int>> CountBy<T, K>(this IEnumerable<T> items, Func<T, K> key) => items.GroupBy(key).Select(group => new KeyValuePair<K, int>(group.Key, group.Count()));
    public static ILookup<K, T> ToLookup<T, K>(this IEnumerable<T> items, Func<T, K> key) => items.ToLookup(key, item => item);

    public static ILookup<K, E> ToLookup<T, K, E>(this IEnumerable<T> items, Func<T, K> key, Func<T, E> element)
    {
        var lookup = new ILookup<K, E>();
        foreach (var item in items) lookup.Add(key(item), element(item));
        return lookup;
    }

    public static IEnumerable<R> Join<A, B, K, R>(this IEnumerable<A> items, IEnumerable<B> others, Func<A, K> key, Func<B, K> otherKey, Func<A, B, R> map)
    {
        var lookup = others.ToLookup(otherKey);
        foreach (var item in items)
            foreach (var other in lookup[key(item)]) yield return map(item, other);
    }

    // Order.
    public static IOrderedEnumerable<T> Order<T>(this IEnumerable<T> items) => items.OrderBy(item => item);
    public static IOrderedEnumerable<T> OrderDescending<T>(this IEnumerable<T> items) => items.OrderByDescending(item => item);
    public static IOrderedEnumerable<T> OrderBy<T, K>(this IEnumerable<T> items, Func<T, K> key, IComparer<K> comparer = null) => new IOrderedEnumerable<T>(items, null).ThenBy(key, comparer);
    public static IOrderedEnumerable<T> OrderByDescending<T, K>(this IEnumerable<T> items, Func<T, K> key, IComparer<K> comparer = null) => new IOrderedEnumerable<T>(items, null).ThenByDescending(key, comparer);

    // Collections.
    public static List<T> ToList<T>(this T[] items) => new(items);
    public static List<T> ToList<T>(this IEnumerable<T> items) { var all = new List<T>(); foreach (var item in items) all.Add(item); return all; }
    public static T[] ToArray<T>(this IEnumerable<T> items) => items.ToList().ToArray();
    public static HashSet<T> ToHashSet<T>(this IEnumerable<T> items) => new(items);
    public static Dictionary<K, T> ToDictionary<T, K>(this IEnumerable<T> items, Func<T, K> key) => items.ToDictionary(key, item => item);

    public static Dictionary<K, V> ToDictionary<T, K, V>(this IEnumerable<T> items, Func<T, K> key, Func<T, V> value)
    {
        var all = new Dictionary<K, V>();
        foreach (var item in items) all.Add(key(item), value(item));
        return all;
    }

    // Questions.
    public static bool Any<T>(this IEnumerable<T> items) => items.GetEnumerator().MoveNext();
    public static bool Any<T>(this IEnumerable<T> items, Func<T, bool> test) { foreach (var item in items) if (test(item)) return true; return false; }
    public static bool All<T>(this IEnumerable<T> items, Func<T, bool> test) { foreach (var item in items) if (!test(item)) return false; return true; }
    public static bool Contains<T>(this IEnumerable<T> items, T value) => items.Any(item => item.Equals(value));
    public static bool SequenceEqual<T>(this IEnumerable<T> items, IEnumerable<T> others) => items.ToArray().SequenceEqual(others.ToArray());
    public static int Count<T>(this T[] items) => items.Length;
    public static int Count<T>(this IEnumerable<T> items) { int count = 0; foreach (var item in items) count++; return count; }
    public static int Count<T>(this IEnumerable<T> items, Func<T, bool> test) { int count = 0; foreach (var item in items) if (test(item)) count++; return count; }
    public static long LongCount<T>(this IEnumerable<T> items) => items.Count();

    // Single items.
    public static T First<T>(this IEnumerable<T> items) => Started(items).Current;
    public static T First<T>(this IEnumerable<T> items, Func<T, bool> test) => items.Where(test).First();
    public static T FirstOrDefault<T>(this IEnumerable<T> items, T otherwise = default) { foreach (var item in items) return item; return otherwise; }
    public static T FirstOrDefault<T>(this IEnumerable<T> items, Func<T, bool> test, T otherwise = default) => items.Where(test).FirstOrDefault(otherwise);
    public static T Last<T>(this IEnumerable<T> items) => items.Aggregate((earlier, item) => item);
    public static T Last<T>(this IEnumerable<T> items, Func<T, bool> test) => items.Where(test).Last();
    public static T LastOrDefault<T>(this IEnumerable<T> items, T otherwise = default) { foreach (var item in items) otherwise = item; return otherwise; }
    public static T LastOrDefault<T>(this IEnumerable<T> items, Func<T, bool> test, T otherwise = default) => items.Where(test).LastOrDefault(otherwise);
    public static T Single<T>(this IEnumerable<T> items) => items.Aggregate((earlier, item) => throw new InvalidOperationException("Sequence contains more than one element"));
    public static T Single<T>(this IEnumerable<T> items, Func<T, bool> test) => items.Where(test).Single();
    public static T SingleOrDefault<T>(this IEnumerable<T> items) => items.DefaultIfEmpty().Single();
    public static T SingleOrDefault<T>(this IEnumerable<T> items, Func<T, bool> test) => items.Where(test).SingleOrDefault();
    public static T ElementAtOrDefault<T>(this IEnumerable<T> items, int index) => index < 0 ? default : items.Skip(index).FirstOrDefault();

    public static T ElementAt<T>(this IEnumerable<T> items, int index)
    {
        if (index >= 0)
            foreach (var item in items.Skip(index)) return item;
        throw new ArgumentOutOfRangeException("index");
    }

    // Totals. Those of floats are added in `double`.
    public static A Aggregate<T, A>(this IEnumerable<T> items, A total, Func<A, T, A> join) { foreach (var item in items) total = join(total, item); return total; }
    public static R Aggregate<T, A, R>(this IEnumerable<T> items, A total, Func<A, T, A> join, Func<A, R> finish) => finish(items.Aggregate(total, join));
    public static T Sum<T>(this IEnumerable<T> items) { T sum = default; foreach (var item in items) sum += item; return sum; }
    public static float Sum(this IEnumerable<float> items) { double sum = 0; foreach (var item in items) sum += item; return (float)sum; }
    public static R Sum<T, R>(this IEnumerable<T> items, Func<T, R> map) => items.Select(map).Sum();
    public static float Average(this IEnumerable<float> items) => (float)Average<float>(items);
    public static float Average<T>(this IEnumerable<T> items, Func<T, float> map) => items.Select(map).Average();
    public static double Average<T>(this IEnumerable<T> items, Func<T, double> map) => items.Select(map).Average();
    public static double Average<T>(this IEnumerable<T> items, Func<T, long> map) => items.Select(map).Average();
    public static T Min<T>(this IEnumerable<T> items) => items.Aggregate((best, item) => item.CompareTo(best) < 0 ? item : best);
    public static T Max<T>(this IEnumerable<T> items) => items.Aggregate((best, item) => item.CompareTo(best) > 0 ? item : best);
    public static R Min<T, R>(this IEnumerable<T> items, Func<T, R> map) => items.Select(map).Min();
    public static R Max<T, R>(this IEnumerable<T> items, Func<T, R> map) => items.Select(map).Max();
    public static T MinBy<T, K>(this IEnumerable<T> items, Func<T, K> key) => BestBy(items, key, -1);
    public static T MaxBy<T, K>(this IEnumerable<T> items, Func<T, K> key) => BestBy(items, key, 1);

    public static T Aggregate<T>(this IEnumerable<T> items, Func<T, T, T> join)
    {
        var source = Started(items);
        T total = source.Current;
        while (source.MoveNext()) total = join(total, source.Current);
        return total;
    }

    public static double Average<T>(this IEnumerable<T> items)
    {
        var source = Started(items);
        double sum = source.Current, count = 1;
        for (; source.MoveNext(); count++) sum += source.Current;
        return sum / count;
    }

    static T BestBy<T, K>(IEnumerable<T> items, Func<T, K> key, int sign)
    {
        var source = Started(items);
        T best = source.Current;
        K bestKey = key(best);
        while (source.MoveNext())
        {
            K next = key(source.Current);
            if (sign * next.CompareTo(bestKey) > 0) (best, bestKey) = (source.Current, next);
        }
        return best;
    }

    // At the first item, which there must be.
    static IEnumerator<T> Started<T>(IEnumerable<T> items)
    {
        var source = items.GetEnumerator();
        if (!source.MoveNext()) throw new InvalidOperationException("Sequence contains no elements");
        return source;
    }
}

// These three are interfaces in .NET. Nothing else implements them, so a class serves.

public class IGrouping<K, E> : List<E>
{
    public IGrouping(K key) => Key = key;
    public K Key { get; }
}

public class ILookup<K, E> : IEnumerable<IGrouping<K, E>>
{
    Dictionary<K, IGrouping<K, E>> groups = new();

    public int Count => groups.Count;
    public bool Contains(K key) => groups.ContainsKey(key);
    public IEnumerable<E> this[K key] => groups.GetValueOrDefault(key) ?? new IGrouping<K, E>(key);
    public IEnumerator<IGrouping<K, E>> GetEnumerator() { foreach (var pair in groups) yield return pair.Value; }

    public void Add(K key, E element)
    {
        if (!groups.TryGetValue(key, out var group)) groups[key] = group = new(key);
        group.Add(element);
    }
}

public class IOrderedEnumerable<T> : IEnumerable<T>
{
    readonly IEnumerable<T> items;
    // From all the items to a comparison of their indices, so that each key is worked out once.
    readonly Func<T[], Comparison<int>> prepare;

    public IOrderedEnumerable(IEnumerable<T> items, Func<T[], Comparison<int>> prepare) => (this.items, this.prepare) = (items, prepare);
    public IOrderedEnumerable<T> ThenBy<K>(Func<T, K> key, IComparer<K> comparer = null) => Then(key, comparer, 1);
    public IOrderedEnumerable<T> ThenByDescending<K>(Func<T, K> key, IComparer<K> comparer = null) => Then(key, comparer, -1);

    IOrderedEnumerable<T> Then<K>(Func<T, K> key, IComparer<K> comparer, int sign) => new(items, all =>
    {
        Comparison<int> earlier = prepare?.Invoke(all);
        K[] keys = Array.ConvertAll(all, item => key(item));
        return (left, right) =>
        {
            int order = earlier == null ? 0 : earlier(left, right);
            return order != 0 ? order : sign * (comparer == null ? keys[left].CompareTo(keys[right]) : comparer.Compare(keys[left], keys[right]));
        };
    });

    public IEnumerator<T> GetEnumerator()
    {
        T[] all = items.ToArray();
        foreach (int index in _Sorting.Order(all.Length, prepare(all))) yield return all[index];
    }
}
