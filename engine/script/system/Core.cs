// The delegates and interfaces that the rest of .NET is built on.

public interface Object { }

public delegate void Action();
public delegate void Action<A>(A first);
public delegate void Action<A, B>(A first, B second);
public delegate void Action<A, B, C>(A first, B second, C third);
public delegate void Action<A, B, C, D>(A first, B second, C third, D fourth);
public delegate R Func<R>();
public delegate R Func<A, R>(A first);
public delegate R Func<A, B, R>(A first, B second);
public delegate R Func<A, B, C, R>(A first, B second, C third);
public delegate R Func<A, B, C, D, R>(A first, B second, C third, D fourth);
public delegate R Func<A, B, C, D, E, R>(A first, B second, C third, D fourth, E fifth);
public delegate R Func<A, B, C, D, E, F, R>(A first, B second, C third, D fourth, E fifth, F sixth);
public delegate bool Predicate<T>(T item);
public delegate int Comparison<T>(T left, T right);
public delegate R Converter<T, R>(T item);

public interface IDisposable { void Dispose(); }
public interface IComparable<T> { int CompareTo(T other); }
public interface IEquatable<T> { bool Equals(T other); }
public interface IComparer<T> { int Compare(T left, T right); }
public interface IEqualityComparer<T> { bool Equals(T left, T right); int GetHashCode(T item); }

public interface IEnumerator<T> : IDisposable { T Current { get; } bool MoveNext(); }
/// A sequence: an array, a collection, or what a method with `yield` gives.
public interface IEnumerable<T> { IEnumerator<T> GetEnumerator(); }
public interface IReadOnlyCollection<T> : IEnumerable<T> { int Count { get; } }
public interface IReadOnlyList<T> : IReadOnlyCollection<T> { T this[int index] { get; } }

public interface ICollection<T> : IReadOnlyCollection<T>
{
    void Add(T item);
    bool Remove(T item);
    bool Contains(T item);
    void Clear();
}

public interface IList<T> : ICollection<T>, IReadOnlyList<T>
{
    T this[int index] { get; set; }
    int IndexOf(T item);
    void Insert(int index, T item);
    void RemoveAt(int index);
}

// The base of the class that the compiler makes for each method with `yield`.
abstract class _Iterator<T> : IEnumerable<T>, IEnumerator<T>
{
    public T Current { get; set; }
    public abstract bool MoveNext();
    public abstract IEnumerator<T> GetEnumerator();
    public void Dispose() { }
}

// An array, where an interface is wanted.
class _ArrayView<T> : IList<T>
{
    readonly T[] items;

    public _ArrayView(T[] items) => this.items = items;
    public int Count => items.Length;
    public T this[int index] { get => items[index]; set => items[index] = value; }
    public IEnumerator<T> GetEnumerator() { foreach (var item in items) yield return item; }
    public int IndexOf(T item) => Array.IndexOf(items, item);
    public bool Contains(T item) => IndexOf(item) >= 0;
    public void Add(T item) => Refuse();
    public bool Remove(T item) => Refuse();
    public void Clear() => Refuse();
    public void Insert(int index, T item) => Refuse();
    public void RemoveAt(int index) => Refuse();
    bool Refuse() => throw new NotSupportedException("an array cannot change its length");
}

static class _Sequences
{
    public static IEnumerable<R> Upcast<T, R>(IEnumerable<T> items) { foreach (var item in items) yield return item; }
}

/// An order, for sorting.
public class Comparer<T> : IComparer<T>
{
    readonly Comparison<T> comparison;

    Comparer(Comparison<T> comparison) => this.comparison = comparison;
    public static Comparer<T> Default => new((left, right) => left.CompareTo(right));
    public static Comparer<T> Create(Comparison<T> comparison) => new(comparison);
    public int Compare(T left, T right) => comparison(left, right);
}

public class EqualityComparer<T> : IEqualityComparer<T>
{
    public static EqualityComparer<T> Default => new();
    public bool Equals(T left, T right) => left.Equals(right);
    public int GetHashCode(T item) => item.GetHashCode();
}

public static class HashCode
{
    public static int Combine<A>(A first) => first.GetHashCode();
    public static int Combine<A, B>(A first, B second) => (first, second).GetHashCode();
    public static int Combine<A, B, C>(A first, B second, C third) => (first, second, third).GetHashCode();
    public static int Combine<A, B, C, D>(A first, B second, C third, D fourth) => (first, second, third, fourth).GetHashCode();
}

/// A value that is made when it is first asked for.
public class Lazy<T>
{
    Func<T> make;
    T made;

    public Lazy(Func<T> make) => this.make = make;
    public bool IsValueCreated { get; private set; }
    public T Value { get { if (!IsValueCreated) (made, IsValueCreated) = (make(), true); return made; } }
}
