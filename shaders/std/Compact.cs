/// Keeps some items of an array, in their order: those that are not zero, unless it is given a lambda or `Keep` is overridden.
public class Compact<T> : Library
{
    T[] items, kept;
    Func<T, bool> isKept;

    protected virtual bool Keep(T item) => item != 0;

    class Ranks : Scan<uint>
    {
        protected override uint Item(uint i) => isKept(items[i]) ? 1u : 0u;

        protected override void Store(uint i, uint before, uint item)
        {
            if (item == 1) kept[before] = items[i];
        }
    }
    Ranks ranks = new();

    /// A new array of just the items kept. Only their number is read back.
    public T[] Run(T[] from) => Run(from, item => Keep(item));

    public T[] Run(T[] from, Func<T, bool> keep)
    {
        isKept = keep;
        items = from;
        ranks.Begin((uint)from.Length);
        kept = new T[ranks.total];
        ranks.End();
        return kept;
    }
}
