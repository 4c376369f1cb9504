public record struct KeyValuePair<K, V>(K Key, V Value)
{
    public override string ToString() => $"[{Key}, {Value}]";
}

public interface IReadOnlyDictionary<K, V> : IReadOnlyCollection<KeyValuePair<K, V>>
{
    K[] Keys { get; }
    V[] Values { get; }
    V this[K key] { get; }
    bool ContainsKey(K key);
    bool TryGetValue(K key, out V value);
}

public interface IDictionary<K, V> : IReadOnlyDictionary<K, V>
{
    V this[K key] { get; set; }
    void Add(K key, V value);
    bool Remove(K key);
    void Clear();
}

/// A hash table, for the CPU. It is gone through in the order of its additions, with gaps filled by later ones.
public class Dictionary<K, V> : IDictionary<K, V>
{
    struct Entry
    {
        public K Key;
        public V Value;
        // In its bucket, or among the free entries. Positions count from 1, so that 0 ends a chain.
        public int Next;
        public bool IsUsed;
    }

    Entry[] entries = new Entry[4];
    int[] buckets = new int[4];
    int length, free;
    IEqualityComparer<K> comparer;

    public Dictionary(int capacity = 0) { }
    public Dictionary(IEqualityComparer<K> comparer) => this.comparer = comparer;
    public Dictionary(IEnumerable<KeyValuePair<K, V>> pairs) { foreach (var pair in pairs) Add(pair.Key, pair.Value); }

    public int Count { get; private set; }
    public K[] Keys => Collect(pair => pair.Key);
    public V[] Values => Collect(pair => pair.Value);

    public V this[K key]
    {
        get => Find(key) is var at and >= 0 ? entries[at].Value : throw new KeyNotFoundException($"the dictionary has no key {Text(key)}");
        set { if (Find(key) is var at and >= 0) entries[at].Value = value; else Insert(key, value); }
    }

    public void Add(K key, V value)
    {
        if (!TryAdd(key, value)) throw new ArgumentException($"the dictionary already has the key {Text(key)}");
    }

    public bool TryAdd(K key, V value) { bool isNew = !ContainsKey(key); if (isNew) Insert(key, value); return isNew; }
    public bool ContainsKey(K key) => Find(key) >= 0;
    public bool ContainsValue(V value) => Array.IndexOf(Values, value) >= 0;
    public bool TryGetValue(K key, out V value) { int at = Find(key); value = at < 0 ? default : entries[at].Value; return at >= 0; }
    public V GetValueOrDefault(K key, V otherwise = default) => TryGetValue(key, out V value) ? value : otherwise;
    public bool Remove(K key, out V value) => TryGetValue(key, out value) && Remove(key);
    public void Clear() => (entries, buckets, length, free, Count) = (new Entry[4], new int[4], 0, 0, 0);

    public bool Remove(K key)
    {
        int at = Find(key);
        if (at < 0) return false;
        int bucket = Bucket(key), before = buckets[bucket] - 1;
        if (before == at) buckets[bucket] = entries[at].Next;
        else
        {
            while (entries[before].Next - 1 != at) before = entries[before].Next - 1;
            entries[before].Next = entries[at].Next;
        }
        entries[at] = new Entry { Next = free };
        free = at + 1;
        Count--;
        return true;
    }

    public IEnumerator<KeyValuePair<K, V>> GetEnumerator()
    {
        for (int at = 0; at < length; at++)
            if (entries[at].IsUsed) yield return new(entries[at].Key, entries[at].Value);
    }

    static string Text(K key) => _Host.Describe(key);

    R[] Collect<R>(Func<KeyValuePair<K, V>, R> part)
    {
        var parts = new R[Count];
        int count = 0;
        foreach (var pair in this) parts[count++] = part(pair);
        return parts;
    }

    // The product spreads keys that differ only in their high bits.
    int Bucket(K key)
    {
        uint hash = (uint)(comparer == null ? key.GetHashCode() : comparer.GetHashCode(key)) * 2654435769;
        return (int)(hash >> (lzcnt(buckets.Length) + 1));
    }

    int Find(K key)
    {
        int at = buckets[Bucket(key)] - 1;
        while (at >= 0 && !(comparer == null ? entries[at].Key.Equals(key) : comparer.Equals(entries[at].Key, key))) at = entries[at].Next - 1;
        return at;
    }

    void Insert(K key, V value)
    {
        if (free == 0 && length == entries.Length) Grow();
        int at = free > 0 ? free - 1 : length++;
        free = entries[at].Next;
        entries[at] = new Entry { Key = key, Value = value, IsUsed = true };
        Link(at);
        Count++;
    }

    void Grow()
    {
        Array.Resize(ref entries, 2 * length);
        buckets = new int[2 * length];
        for (int at = 0; at < length; at++) Link(at);
    }

    void Link(int at)
    {
        int bucket = Bucket(entries[at].Key);
        (entries[at].Next, buckets[bucket]) = (buckets[bucket], at + 1);
    }
}

/// A dictionary that is gone through in the order of its keys. It sorts them each time.
public class SortedDictionary<K, V> : IDictionary<K, V>
{
    Dictionary<K, V> items = new();

    public int Count => items.Count;
    public K[] Keys { get { K[] keys = items.Keys; Array.Sort(keys); return keys; } }
    public V[] Values => Array.ConvertAll(Keys, key => items[key]);
    public V this[K key] { get => items[key]; set => items[key] = value; }
    public void Add(K key, V value) => items.Add(key, value);
    public bool TryAdd(K key, V value) => items.TryAdd(key, value);
    public bool ContainsKey(K key) => items.ContainsKey(key);
    public bool TryGetValue(K key, out V value) => items.TryGetValue(key, out value);
    public V GetValueOrDefault(K key, V otherwise = default) => items.GetValueOrDefault(key, otherwise);
    public bool Remove(K key) => items.Remove(key);
    public void Clear() => items.Clear();
    public IEnumerator<KeyValuePair<K, V>> GetEnumerator() { foreach (var key in Keys) yield return new(key, items[key]); }
}

/// A set, for the CPU.
public class HashSet<T> : IReadOnlyCollection<T>
{
    Dictionary<T, bool> items = new();

    public HashSet(int capacity = 0) { }
    public HashSet(IEqualityComparer<T> comparer) => items = new(comparer);
    public HashSet(IEnumerable<T> first) => UnionWith(first);
    public int Count => items.Count;
    public bool Add(T item) => items.TryAdd(item, true);
    public void AddRange(IEnumerable<T> others) => UnionWith(others);
    public bool Remove(T item) => items.Remove(item);
    public bool Contains(T item) => items.ContainsKey(item);
    public virtual T[] ToArray() => items.Keys;
    public void Clear() => items.Clear();
    public void UnionWith(IEnumerable<T> others) { foreach (var item in others) Add(item); }
    public void ExceptWith(IEnumerable<T> others) { foreach (var item in others) Remove(item); }
    public void SymmetricExceptWith(IEnumerable<T> others) { var met = new HashSet<T>(others); var shared = Array.FindAll(ToArray(), met.Contains); UnionWith(met); ExceptWith(shared); }
    public void IntersectWith(IEnumerable<T> others) { var kept = new HashSet<T>(others); RemoveWhere(item => !kept.Contains(item)); }
    public int RemoveWhere(Predicate<T> test) { T[] removed = Array.FindAll(ToArray(), test); ExceptWith(removed); return removed.Length; }
    public bool IsSupersetOf(IEnumerable<T> others) { foreach (var item in others) if (!Contains(item)) return false; return true; }
    public bool IsSubsetOf(IEnumerable<T> others) => new HashSet<T>(others).IsSupersetOf(this);
    public bool SetEquals(IEnumerable<T> others) => IsSubsetOf(others) && IsSupersetOf(others);
    public bool Overlaps(IEnumerable<T> others) { foreach (var item in others) if (Contains(item)) return true; return false; }
    public virtual IEnumerator<T> GetEnumerator() { foreach (var pair in items) yield return pair.Key; }
}

/// A set that is gone through in order. It sorts its items each time.
public class SortedSet<T> : HashSet<T>
{
    public SortedSet() { }
    public SortedSet(IEnumerable<T> first) : base(first) { }
    public T Min => Count == 0 ? default : ToArray()[0];
    public T Max => Count == 0 ? default : ToArray()[^1];
    public override T[] ToArray() { T[] sorted = base.ToArray(); Array.Sort(sorted); return sorted; }
    public override IEnumerator<T> GetEnumerator() { foreach (var item in ToArray()) yield return item; }
}
