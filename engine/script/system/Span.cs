// `Span<T>`, in a project that takes slices. The compiler indexes it, so that an element is a place.
struct _Span<T>
{
    T[] array;
    int start;
    public readonly int Length;

    public _Span(T[] array) => (this.array, Length) = (array, array.Length);
    public _Span(T[] array, int start, int length) => this = new _Span<T>(array).Slice(start, length);
    public static _Span<T> Empty => default;
    public bool IsEmpty => Length == 0;

    public static implicit operator _Span<T>(T[] array) => new(array);

    // A span that is a whole array serves as that array.
    public static implicit operator T[](_Span<T> span)
    {
        Assert(span.Length == span.array.Length, "a part of an array is no array: take a `Span<T>`, or use `ToArray()`");
        return span.array;
    }

    // An index outside the span gives one outside the array.
    public int Position(int index) => (uint)index < (uint)Length ? start + index : -1;
    public _Span<T> Slice(int from) => Slice(from, Length - from);

    public _Span<T> Slice(int from, int length)
    {
        if (from < 0 || length < 0 || from + length > Length)
            throw new ArgumentOutOfRangeException("", $"{length} elements from index {from} do not lie within a span of {Length}");
        return this with { start = start + from, Length = length };
    }

    public void Fill(T value) { for (int i = 0; i < Length; i++) this[i] = value; }
    public void Clear() => Fill(default);
    public void Reverse() => Array.Reverse(array, start, Length);
    public void Sort() => Array.Sort(array, start, Length);
    public T[] ToArray() => array[start..(start + Length)];
    public bool Contains(T value) => IndexOf(value) >= 0;

    public int IndexOf(T value)
    {
        for (int i = 0; i < Length; i++)
            if (this[i].Equals(value)) return i;
        return -1;
    }

    // The two may overlap.
    public void CopyTo(_Span<T> other)
    {
        if (other.Length < Length) throw new ArgumentException("Destination is too short.");
        bool backwards = other.start > start;
        for (int step = 0; step < Length; step++)
        {
            int i = backwards ? Length - 1 - step : step;
            other[i] = this[i];
        }
    }
}

static class _Spans
{
    public static _Span<T> AsSpan<T>(this T[] array) => array;
    public static _Span<T> AsSpan<T>(this T[] array, int start) => AsSpan(array).Slice(start);
    public static _Span<T> AsSpan<T>(this T[] array, int start, int length) => AsSpan(array).Slice(start, length);
    public static _Span<char> AsSpan(this string text) => text.ToCharArray();

    // Where a project takes no slices, a span is an array.
    public static void Fill<T>(this T[] span, T value) { for (int i = 0; i < span.Length; i++) span[i] = value; }
    public static void Clear<T>(this T[] span) => Fill(span, default);
    public static void Sort<T>(this T[] span) => Array.Sort(span);
    public static void CopyTo<T>(this T[] span, _Span<T> other) => AsSpan(span).CopyTo(other);
}
