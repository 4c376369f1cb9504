/// A list that grows, for the CPU. `ToArray()` gives what a kernel can use.
public class List<T>
{
    T[] items;
    public int Count { get; private set; }

    public List(int capacity = 4) => items = new T[max(capacity, 1)];
    public List(T[] first) : this(first.Length) => AddRange(first);
    public List(List<T> first) : this(first.ToArray()) { }

    public T this[int index] { get => items[Checked(index)]; set => items[Checked(index)] = value; }

    int Checked(int index)
    {
        Assert(index >= 0 && index < Count, $"index {index} is outside a list of {Count}");
        return index;
    }

    public void Add(T item)
    {
        if (Count == items.Length) Array.Resize(ref items, 2 * Count);
        items[Count++] = item;
    }

    public void AddRange(T[] more) { foreach (var item in more) Add(item); }
    public void AddRange(List<T> more) => AddRange(more.ToArray());

    public void Insert(int index, T item)
    {
        Add(item);
        Array.Copy(items, Checked(index), items, index + 1, Count - 1 - index);
        items[index] = item;
    }

    public void RemoveAt(int index) => Array.Copy(items, Checked(index) + 1, items, index, --Count - index);

    public bool Remove(T item)
    {
        int index = IndexOf(item);
        if (index >= 0) RemoveAt(index);
        return index >= 0;
    }

    public int IndexOf(T item)
    {
        for (int i = 0; i < Count; i++)
            if (items[i].Equals(item)) return i;
        return -1;
    }

    public bool Contains(T item) => IndexOf(item) >= 0;
    public void Clear() => Count = 0;
    public T[] ToArray() => items[..Count];
    public void Sort() => items.Sort(0, Count);
    public void Reverse() { T[] all = ToArray(); all.Reverse(); all.CopyTo(items, 0); }
    public T First() => this[0];
    public T Last() => this[Count - 1];
    public T Sum() => ToArray().Sum();
    public T Min() => ToArray().Min();
    public T Max() => ToArray().Max();
    public double Average() => ToArray().Average();
}

/// Last in, first out, for the CPU.
public class Stack<T>
{
    List<T> items = new();

    public int Count => items.Count;
    public void Push(T item) => items.Add(item);
    public T Peek() => items.Last();
    public T Pop() { T top = Peek(); items.RemoveAt(Count - 1); return top; }
    public T ElementAt(int index) => items[Count - 1 - index];
    public void Clear() => items.Clear();
}

/// First in, first out, for the CPU.
public class Queue<T>
{
    List<T> items = new();
    int head;

    public int Count => items.Count - head;
    public void Enqueue(T item) => items.Add(item);
    public T Peek() => items[head];
    public T ElementAt(int index) => items[head + index];
    public void Clear() { items.Clear(); head = 0; }

    public T Dequeue()
    {
        T first = items[head++];
        if (head > Count + 32) (items, head) = (new List<T>(items.ToArray()[head..]), 0);
        return first;
    }
}

public record struct KeyValuePair<K, V>(K Key, V Value);

/// A hash table for the CPU. Its keys are numbers, enums, strings or vectors, or tuples or structs of those.
public class Dictionary<K, V>
{
    List<K> keys = new();
    List<V> values = new();
    // Chains of positions, counted from 1 so that 0 ends one.
    List<int> next = new();
    int[] buckets = new int[16];

    public int Count => keys.Count;
    public K[] Keys => keys.ToArray();
    public V[] Values => values.ToArray();
    public KeyValuePair<K, V> ElementAt(int index) => new(keys[index], values[index]);

    public V this[K key]
    {
        get
        {
            Assert(TryGetValue(key, out V value), $"the dictionary has no key {key}");
            return value;
        }
        set
        {
            if (!TryAdd(key, value)) values[Find(key)] = value;
        }
    }

    int Bucket(K key)
    {
        uint hash = 2166136261;
        foreach (char unit in $"{key}") hash = (hash ^ (uint)unit) * 16777619;
        return (int)(hash % (uint)buckets.Length);
    }

    int Find(K key)
    {
        int at = buckets[Bucket(key)] - 1;
        while (at >= 0 && !keys[at].Equals(key)) at = next[at] - 1;
        return at;
    }

    void Link(int at)
    {
        int bucket = Bucket(keys[at]);
        (next[at], buckets[bucket]) = (buckets[bucket], at + 1);
    }

    void Unlink(int at)
    {
        int bucket = Bucket(keys[at]), before = buckets[bucket] - 1;
        if (before == at) { buckets[bucket] = next[at]; return; }
        while (next[before] - 1 != at) before = next[before] - 1;
        next[before] = next[at];
    }

    public bool TryAdd(K key, V value)
    {
        if (ContainsKey(key)) return false;
        keys.Add(key);
        values.Add(value);
        next.Add(0);
        bool grows = Count > buckets.Length;
        if (grows) buckets = new int[4 * buckets.Length];
        for (int at = grows ? 0 : Count - 1; at < Count; at++) Link(at);
        return true;
    }

    public bool TryGetValue(K key, out V value)
    {
        int at = Find(key);
        value = at < 0 ? default : values[at];
        return at >= 0;
    }

    public bool Remove(K key)
    {
        int at = Find(key), last = Count - 1;
        if (at < 0) return false;
        Unlink(at);
        if (at != last)
        {
            Unlink(last);
            (keys[at], values[at]) = (keys[last], values[last]);
            Link(at);
        }
        keys.RemoveAt(last);
        values.RemoveAt(last);
        next.RemoveAt(last);
        return true;
    }

    public void Add(K key, V value) => Assert(TryAdd(key, value), $"the dictionary already has the key {key}");
    public bool ContainsKey(K key) => Find(key) >= 0;
    public V GetValueOrDefault(K key, V otherwise = default) => TryGetValue(key, out V value) ? value : otherwise;
    public void Clear() { keys.Clear(); values.Clear(); next.Clear(); Array.Clear(buckets); }
}

/// A set, for the CPU.
public class HashSet<T>
{
    Dictionary<T, bool> items = new();

    public int Count => items.Count;
    public bool Add(T item) => items.TryAdd(item, true);
    public bool Remove(T item) => items.Remove(item);
    public bool Contains(T item) => items.ContainsKey(item);
    public T ElementAt(int index) => items.ElementAt(index).Key;
    public T[] ToArray() => items.Keys;
    public void Clear() => items.Clear();
}

static class _Collections
{
    public static List<T> ToList<T>(this T[] items) => new(items);
}
