/// A list that the threads of any kernel add to, in no fixed order.
public class Append<T> : Library
{
    /// The first `Count` are in use.
    public T[] items = new T[0];

    uint offered;

    /// Items in the list.
    public uint Count => min(offered, (uint)items.Length);

    /// Items that found the list full.
    public uint Dropped => offered - Count;

    /// Empties the list, and gives it room for so many items.
    public void Clear(uint capacity)
    {
        if (capacity != (uint)items.Length) items = new T[capacity];
        offered = 0;
    }

    /// Says whether there was room.
    public bool Add(T item)
    {
        uint at = Interlocked.Increment(ref offered) - 1;
        if (at >= (uint)items.Length) return false;
        items[at] = item;
        return true;
    }
}
