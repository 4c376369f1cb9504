// The methods of strings. Letter case is ASCII's.
static class _Strings
{
    public static string Substring(this string text, int start) => text[start..];
    public static string Substring(this string text, int start, int length) => text[start..(start + length)];
    public static bool Contains(this string text, string part) => IndexOf(text, part) >= 0;
    public static bool Contains(this string text, char part) => IndexOf(text, part) >= 0;
    public static bool StartsWith(this string text, string part) => Holds(text.Utf16Units(), 0, part.Utf16Units());
    public static bool EndsWith(this string text, string part) => Holds(text.Utf16Units(), text.Length - part.Length, part.Utf16Units());
    public static int IndexOf(this string text, char part, int start = 0) => IndexOf(text, $"{part}", start);
    public static int IndexOf(this string text, string part, int start = 0) => Find(text.Utf16Units(), part.Utf16Units(), start);
    public static string Replace(this string text, string old, string by) => Join(by, Split(text, old));
    public static string Replace(this string text, char old, char by) => Replace(text, $"{old}", $"{by}");
    public static string[] Split(this string text, char separator) => Split(text, $"{separator}");
    public static string PadLeft(this string text, int width, char with = ' ') => Repeated(with, max(width - text.Length, 0)) + text;
    public static string PadRight(this string text, int width, char with = ' ') => text + Repeated(with, max(width - text.Length, 0));
    public static string ToUpper(this string text) => Shifted(text, 'a', 'z', 'A' - 'a');
    public static string ToLower(this string text) => Shifted(text, 'A', 'Z', 'a' - 'A');
    public static string Join<T>(this string separator, List<T> items) => Join(separator, items.ToArray());
    public static string Join<T>(this string separator, params T[] items) => Joined(separator, items, 0, items.Length);

    public static string Repeated(this char unit, int count)
    {
        var units = new int[count];
        Array.Fill(units, (int)unit);
        return units.Utf16Text();
    }

    public static string Trim(this string text)
    {
        int[] units = text.Utf16Units();
        int start = 0, end = units.Length;
        while (start < end && units[start] <= ' ') start++;
        while (start < end && units[end - 1] <= ' ') end--;
        return units[start..end].Utf16Text();
    }

    public static string[] Split(this string text, string separator)
    {
        int[] units = text.Utf16Units(), gap = separator.Utf16Units();
        var parts = new List<string>();
        int start = 0;
        for (int end; gap.Length > 0 && (end = Find(units, gap, start)) >= 0; start = end + gap.Length)
            parts.Add(units[start..end].Utf16Text());
        parts.Add(units[start..].Utf16Text());
        return parts.ToArray();
    }

    // By halves, so that a long list is not copied once for each item.
    static string Joined<T>(string separator, T[] items, int start, int count) => count switch
    {
        0 => "",
        1 => $"{items[start]}",
        _ => Joined(separator, items, start, count / 2) + separator + Joined(separator, items, start + count / 2, count - count / 2),
    };

    static bool Holds(int[] units, int start, int[] part)
    {
        if (start < 0 || start + part.Length > units.Length) return false;
        for (int i = 0; i < part.Length; i++)
            if (units[start + i] != part[i]) return false;
        return true;
    }

    static int Find(int[] units, int[] part, int start)
    {
        for (int at = start; at + part.Length <= units.Length; at++)
            if (Holds(units, at, part)) return at;
        return -1;
    }

    static string Shifted(string text, char first, char last, int by)
    {
        int[] units = text.Utf16Units();
        for (int i = 0; i < units.Length; i++)
            if (units[i] >= first && units[i] <= last) units[i] += by;
        return units.Utf16Text();
    }
}

/// Text that grows, for the CPU.
public class StringBuilder
{
    List<string> parts = new();

    public int Length => ToString().Length;
    public StringBuilder Append<T>(T value) { parts.Add($"{value}"); return this; }
    public StringBuilder AppendLine(string text = "") => Append(text + "\n");
    public StringBuilder Clear() { parts.Clear(); return this; }
    public override string ToString() => string.Join("", parts);
}
