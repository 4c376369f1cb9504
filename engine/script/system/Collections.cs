/// A list that grows. Kernels can read and write its items, but not add or remove any.
public class List<T> : IList<T>
{
    // The compiler knows these two as its first fields.
    T[] items;
    public int Count { get; private set; }

    // A list cannot grow on the GPU, so there it starts with more room.
    public List(int capacity = 4) => items = _Host.IsOnGpu() ? new T[max(capacity, 32)] : new T[max(capacity, 1)];
    public List(T[] first) : this(first.Length) => AddRange(first);
    public List(IEnumerable<T> first) : this() => AddRange(first);

    public T this[int index] { get => items[Checked(index)]; set => items[Checked(index)] = value; }

    public int Capacity
    {
        get => items.Length;
        set
        {
            if (_Host.IsOnGpu()) throw new InvalidOperationException($"a list cannot grow on the GPU, and this one has room for {items.Length} items");
            else Array.Resize(ref items, max(value, Count, 1));
        }
    }

    int Checked(int index)
    {
        if ((uint)index >= (uint)Count) throw new ArgumentOutOfRangeException("", $"index {index} is outside a list of {Count}");
        return index;
    }

    void CheckRange(int start, int count)
    {
        if (start < 0 || count < 0 || start + count > Count)
            throw new ArgumentException($"{count} items from index {start} do not lie within a list of {Count}");
    }

    public void Add(T item)
    {
        if (Count == items.Length) Capacity = 2 * Count;
        items[Count++] = item;
    }

    public void AddRange(T[] more) => InsertRange(Count, more);
    public void AddRange(IEnumerable<T> more) { var all = new List<T>(); foreach (var item in more) all.Add(item); AddRange(all.ToArray()); }
    public void Insert(int index, T item) { Open(index, 1); items[index] = item; }
    public void InsertRange(int index, T[] more) { Open(index, more.Length); more.CopyTo(items, index); }
    public void InsertRange(int index, IEnumerable<T> more) => InsertRange(index, new List<T>(more).ToArray());
    public void RemoveAt(int index) => RemoveRange(Checked(index), 1);
    public void Clear() => RemoveRange(0, Count);

    void Open(int index, int count)
    {
        if (index != Count) Checked(index);
        if (Count + count > items.Length) Capacity = max(2 * items.Length, Count + count);
        Array.Copy(items, index, items, index + count, Count - index);
        Count += count;
    }

    public void RemoveRange(int start, int count)
    {
        CheckRange(start, count);
        Count -= count;
        Array.Copy(items, start + count, items, start, Count - start);
    }

    public bool Remove(T item)
    {
        int index = IndexOf(item);
        if (index >= 0) RemoveAt(index);
        return index >= 0;
    }

    public int RemoveAll(Predicate<T> test)
    {
        int kept = 0;
        for (int i = 0; i < Count; i++)
            if (!test(items[i])) items[kept++] = items[i];
        int removed = Count - kept;
        Count = kept;
        return removed;
    }

    public int IndexOf(T item)
    {
        for (int i = 0; i < Count; i++)
            if (items[i].Equals(item)) return i;
        return -1;
    }

    public int FindIndex(Predicate<T> test)
    {
        for (int i = 0; i < Count; i++)
            if (test(items[i])) return i;
        return -1;
    }

    public int FindLastIndex(Predicate<T> test)
    {
        int at = Count - 1;
        while (at >= 0 && !test(items[at])) at--;
        return at;
    }

    public int LastIndexOf(T item) => FindLastIndex(other => other.Equals(item));
    public bool Contains(T item) => IndexOf(item) >= 0;
    public bool Exists(Predicate<T> test) => FindIndex(test) >= 0;
    public bool TrueForAll(Predicate<T> test) => !Exists(item => !test(item));
    public T Find(Predicate<T> test) => FindIndex(test) is var at and >= 0 ? items[at] : default;
    public T FindLast(Predicate<T> test) => FindLastIndex(test) is var at and >= 0 ? items[at] : default;
    public List<T> FindAll(Predicate<T> test) { var found = GetRange(0, Count); found.RemoveAll(item => !test(item)); return found; }
    public List<R> ConvertAll<R>(Converter<T, R> convert) => new(Array.ConvertAll(ToArray(), convert));
    public void ForEach(Action<T> action) { for (int i = 0; i < Count; i++) action(items[i]); }
    public int BinarySearch(T value) => Array.BinarySearch(items, 0, Count, value);
    public List<T> GetRange(int start, int count) { CheckRange(start, count); return new(items[start..(start + count)]); }
    public List<T> Slice(int start, int count) => GetRange(start, count);
    public T[] ToArray() => items[..Count];
    public void CopyTo(T[] array, int index = 0) => Array.Copy(items, 0, array, index, Count);
    public IReadOnlyList<T> AsReadOnly() => this;
    public void Sort() => Array.Sort(items, 0, Count);
    public void Sort(Comparison<T> comparison) => _Sorting.Sort(items, 0, Count, comparison);
    public void Sort(IComparer<T> comparer) => _Sorting.Sort(items, 0, Count, comparer.Compare);
    public void Reverse() => Array.Reverse(items, 0, Count);
    public void Reverse(int start, int count) { CheckRange(start, count); Array.Reverse(items, start, count); }
    public T First() => this[RequireItems()];
    public T Last() => this[RequireItems() + Count - 1];
    public IEnumerator<T> GetEnumerator() { for (int i = 0; i < Count; i++) yield return items[i]; }

    int RequireItems() => Count > 0 ? 0 : throw new InvalidOperationException("Sequence contains no elements");
}

/// Last in, first out.
public class Stack<T> : IReadOnlyCollection<T>
{
    List<T> items;

    public Stack(int capacity = 4) => items = new(capacity);
    public Stack(IEnumerable<T> first) => items = new(first);
    public int Count => items.Count;
    public void Push(T item) => items.Add(item);
    public T Peek() => Count > 0 ? items[Count - 1] : throw new InvalidOperationException("Stack empty.");
    public T Pop() { T top = Peek(); items.RemoveAt(Count - 1); return top; }
    public bool TryPeek(out T top) { top = Count > 0 ? Peek() : default; return Count > 0; }
    public bool TryPop(out T top) { bool has = TryPeek(out top); if (has) Pop(); return has; }
    public bool Contains(T item) => items.Contains(item);
    public T ElementAt(int index) => items[Count - 1 - index];
    public void Clear() => items.Clear();
    public IEnumerator<T> GetEnumerator() { for (int i = 0; i < Count; i++) yield return ElementAt(i); }
}

/// First in, first out.
public class Queue<T> : IReadOnlyCollection<T>
{
    List<T> items;
    int head;

    public Queue(int capacity = 4) => items = new(capacity);
    public Queue(IEnumerable<T> first) => items = new(first);
    public int Count => items.Count - head;
    public void Enqueue(T item) => items.Add(item);
    public T Peek() => Count > 0 ? items[head] : throw new InvalidOperationException("Queue empty.");
    public bool TryPeek(out T first) { first = Count > 0 ? Peek() : default; return Count > 0; }
    public bool TryDequeue(out T first) { bool has = TryPeek(out first); if (has) Dequeue(); return has; }
    public bool Contains(T item) => items.LastIndexOf(item) >= head;
    public T ElementAt(int index) => items[head + index];
    public void Clear() { items.Clear(); head = 0; }
    public IEnumerator<T> GetEnumerator() { for (int i = 0; i < Count; i++) yield return ElementAt(i); }

    public T Dequeue()
    {
        T first = Peek();
        if (++head > Count + 32)
        {
            items.RemoveRange(0, head);
            head = 0;
        }
        return first;
    }
}

/// Gives the element with the least priority first.
public class PriorityQueue<E, P>
{
    // A heap in which each entry has four children. So has .NET's, and equal priorities come out in the same order.
    List<(E Element, P Priority)> heap = new();
    IComparer<P> comparer;

    public PriorityQueue(int capacity = 0) { }
    public PriorityQueue(IComparer<P> comparer) => this.comparer = comparer;
    public int Count => heap.Count;
    public void Clear() => heap.Clear();
    public E Peek() => Count > 0 ? heap[0].Element : throw new InvalidOperationException("Queue empty.");
    public bool TryPeek(out E element, out P priority) { (element, priority) = Count > 0 ? heap[0] : default; return Count > 0; }
    public bool TryDequeue(out E element, out P priority) { bool has = TryPeek(out element, out priority); if (has) Dequeue(); return has; }

    bool Precedes(P one, P other) => (comparer == null ? one.CompareTo(other) : comparer.Compare(one, other)) < 0;

    public void Enqueue(E element, P priority)
    {
        int at = Count;
        heap.Add((element, priority));
        for (; at > 0 && Precedes(priority, heap[(at - 1) / 4].Priority); at = (at - 1) / 4) heap[at] = heap[(at - 1) / 4];
        heap[at] = (element, priority);
    }

    public E Dequeue()
    {
        E first = Peek();
        var last = heap[Count - 1];
        heap.RemoveAt(Count - 1);
        int at = 0;
        while (4 * at + 1 < Count)
        {
            int least = 4 * at + 1;
            for (int child = least + 1; child < min(4 * at + 5, Count); child++)
                if (Precedes(heap[child].Priority, heap[least].Priority)) least = child;
            if (!Precedes(heap[least].Priority, last.Priority)) break;
            heap[at] = heap[least];
            at = least;
        }
        if (Count > 0) heap[at] = last;
        return first;
    }
}
