// The methods of strings and characters. Letter case is that of ASCII, Latin-1, Greek and Cyrillic.
static class _Strings
{
    public static char[] ToCharArray(this string text) => _Host.Characters(text);
    public static string Substring(this string text, int start) => Substring(text, start, text.Length - start);
    public static bool Contains(this string text, string part, StringComparison how = default) => IndexOf(Folded(text, how), Folded(part, how)) >= 0;
    public static bool Contains(this string text, char part) => IndexOf(text, part) >= 0;
    public static bool StartsWith(this string text, char part) => StartsWith(text, $"{part}");
    public static bool EndsWith(this string text, char part) => EndsWith(text, $"{part}");
    public static bool StartsWith(this string text, string part, StringComparison how = default) => Holds(Folded(text, how).ToCharArray(), 0, Folded(part, how).ToCharArray());
    public static bool EndsWith(this string text, string part, StringComparison how = default) => Holds(Folded(text, how).ToCharArray(), text.Length - part.Length, Folded(part, how).ToCharArray());
    public static bool Equals(this string text, string other, StringComparison how) => Folded(text, how) == Folded(other, how);
    public static int IndexOf(this string text, char part, int start = 0) => IndexOf(text, $"{part}", start);
    public static int IndexOf(this string text, string part, int start = 0) => Find(text.ToCharArray(), part.ToCharArray(), start);
    public static int LastIndexOf(this string text, char part) => LastIndexOf(text, $"{part}");
    public static string Insert(this string text, int at, string part) => text[..at] + part + text[at..];
    public static string Remove(this string text, int start) => text[..start];
    public static string Remove(this string text, int start, int count) => text[..start] + text[(start + count)..];
    public static string Replace(this string text, string old, string by) => _Host.JoinText(Split(text, old), by);
    public static string Replace(this string text, char old, char by) => Replace(text, $"{old}", $"{by}");
    public static string PadLeft(this string text, int width, char with = ' ') => new string(with, max(width - text.Length, 0)) + text;
    public static string PadRight(this string text, int width, char with = ' ') => text + new string(with, max(width - text.Length, 0));
    public static string ToUpper(this string text) => new(Array.ConvertAll(text.ToCharArray(), char.ToUpper));
    public static string ToLower(this string text) => new(Array.ConvertAll(text.ToCharArray(), char.ToLower));
    public static string ToUpperInvariant(this string text) => ToUpper(text);
    public static string ToLowerInvariant(this string text) => ToLower(text);
    public static string Trim(this string text, params char[] trimmed) => TrimStart(TrimEnd(text, trimmed), trimmed);
    public static string[] Split(this string text, params char[] separators) => Split(text, separators, StringSplitOptions.None);
    public static string[] Split(this string text, char separator, StringSplitOptions options) => Split(text, new[] { separator }, options);

    public static string Substring(this string text, int start, int length)
    {
        if (start < 0 || length < 0 || start + length > text.Length)
            throw new ArgumentOutOfRangeException("", $"{length} characters from index {start} do not lie within a string of {text.Length}");
        return text[start..(start + length)];
    }

    public static int LastIndexOf(this string text, string part)
    {
        char[] units = text.ToCharArray(), wanted = part.ToCharArray();
        int at = units.Length - wanted.Length;
        while (at >= 0 && !Holds(units, at, wanted)) at--;
        return max(at, -1);
    }

    public static string TrimStart(this string text, params char[] trimmed)
    {
        char[] units = text.ToCharArray();
        int start = 0;
        while (start < units.Length && IsAmong(units[start], trimmed)) start++;
        return new(units[start..]);
    }

    public static string TrimEnd(this string text, params char[] trimmed)
    {
        char[] units = text.ToCharArray();
        int end = units.Length;
        while (end > 0 && IsAmong(units[end - 1], trimmed)) end--;
        return new(units[..end]);
    }

    public static string[] Split(this string text, char[] separators, StringSplitOptions options)
    {
        char[] units = text.ToCharArray();
        var parts = new List<string>();
        for (int start = 0, end = 0; end <= units.Length; end++)
        {
            if (end < units.Length && !IsAmong(units[end], separators)) continue;
            AddPart(parts, units[start..end], options);
            start = end + 1;
        }
        return parts.ToArray();
    }

    public static string[] Split(this string text, string separator, StringSplitOptions options = default)
    {
        char[] units = text.ToCharArray(), gap = separator.ToCharArray();
        var parts = new List<string>();
        int start = 0;
        for (int end; gap.Length > 0 && (end = Find(units, gap, start)) >= 0; start = end + gap.Length)
            AddPart(parts, units[start..end], options);
        AddPart(parts, units[start..], options);
        return parts.ToArray();
    }

    static void AddPart(List<string> parts, char[] units, StringSplitOptions options)
    {
        string part = new(units);
        if (options.HasFlag(StringSplitOptions.TrimEntries)) part = Trim(part);
        if (part != "" || !options.HasFlag(StringSplitOptions.RemoveEmptyEntries)) parts.Add(part);
    }

    // With none given, white space is meant.
    static bool IsAmong(char unit, char[] units) => units.Length == 0 ? char.IsWhiteSpace(unit) : Array.IndexOf(units, unit) >= 0;

    public static string Folded(string text, StringComparison how) => (int)how % 2 == 1 ? ToUpper(text) : text;

    static bool Holds(char[] units, int start, char[] part)
    {
        if (start < 0 || start + part.Length > units.Length) return false;
        for (int i = 0; i < part.Length; i++)
            if (units[start + i] != part[i]) return false;
        return true;
    }

    static int Find(char[] units, char[] part, int start)
    {
        for (int at = start; at + part.Length <= units.Length; at++)
            if (Holds(units, at, part)) return at;
        return -1;
    }
}

static class _string
{
    public static string New(char[] units) => _Host.Text(units);
    public static string New(char[] units, int start, int length) => New(units[start..(start + length)]);
    public static string New(char unit, int count) { var units = new char[count]; Array.Fill(units, unit); return New(units); }

    /// The items' texts, with the separator between them.
    public static string Join<S, T>(S separator, IEnumerable<T> items) => Join(separator, new List<T>(items).ToArray());
    public static string Join<S, T>(S separator, T[] items) => _Host.JoinText(Array.ConvertAll(items, item => $"{item}"), $"{separator}");
    public static string Join<S>(S separator, string only) => only;
    public static string Join<S>(S separator, object first, params object[] more) => Join(separator, (object[])[first, .. more]);
    public static string Concat<T>(T[] items) => Join("", items);
    public static string Concat<T>(IEnumerable<T> items) => Join("", items);
    public static bool IsNullOrWhiteSpace(string text) => text.Trim() == "";
    public static bool Equals(string left, string right, StringComparison how = default) => Compare(left, right, how) == 0;
    public static int CompareOrdinal(string left, string right) => left.CompareTo(right);
    public static int Compare(string left, string right, StringComparison how = default) => _Strings.Folded(left, how).CompareTo(_Strings.Folded(right, how));
}

static class _char
{
    public const char MinValue = '\0', MaxValue = '\uffff';
    public static bool IsDigit(char unit) => unit is >= '0' and <= '9';
    public static bool IsUpper(char unit) => ToLower(unit) != unit;
    public static bool IsLower(char unit) => ToUpper(unit) != unit || unit == 'ß';
    public static bool IsLetter(char unit) => IsUpper(unit) || IsLower(unit);
    public static bool IsLetterOrDigit(char unit) => IsLetter(unit) || IsDigit(unit);
    public static bool IsWhiteSpace(char unit) => unit is ' ' or (>= '\t' and <= '\r') or '\u0085' or '\u00a0';
    public static bool IsPunctuation(char unit) => "!\"#%&'()*,-./:;?@[\\]_{}".Contains(unit);
    public static double GetNumericValue(char unit) => IsDigit(unit) ? unit - '0' : -1;
    public static char ToUpper(char unit) => HasLowerCase((char)(unit - 32)) ? (char)(unit - 32) : unit;
    public static char ToLower(char unit) => HasLowerCase(unit) ? (char)(unit + 32) : unit;

    // In each of these alphabets, a small letter stands 32 after its capital.
    static bool HasLowerCase(char unit) => unit is (>= 'A' and <= 'Z') or (>= 'À' and <= 'Þ' and not '×') or (>= 'Α' and <= 'Ω' and not '\u03a2') or (>= 'А' and <= 'Я');
}

[Flags]
public enum StringSplitOptions { None, RemoveEmptyEntries, TrimEntries }

// Those that ignore case are the odd ones.
public enum StringComparison { CurrentCulture, CurrentCultureIgnoreCase, InvariantCulture, InvariantCultureIgnoreCase, Ordinal, OrdinalIgnoreCase }

public class StringComparer : IComparer<string>, IEqualityComparer<string>
{
    StringComparison how;

    public static StringComparer Ordinal => new() { how = StringComparison.Ordinal };
    public static StringComparer OrdinalIgnoreCase => new() { how = StringComparison.OrdinalIgnoreCase };
    public int Compare(string left, string right) => string.Compare(left, right, how);
    public bool Equals(string left, string right) => Compare(left, right) == 0;
    public int GetHashCode(string text) => _Strings.Folded(text, how).GetHashCode();
}

public static class Environment
{
    public const string NewLine = "\n";
}

/// Text that grows, for the CPU.
public class StringBuilder
{
    List<string> parts = new();

    public StringBuilder(int capacity = 0) { }
    public StringBuilder(string text) => Append(text);
    public int Length { get => ToString().Length; set => Become(ToString().PadRight(value, '\0')[..value]); }
    public char this[int index] { get => ToString()[index]; set => Remove(index, 1).Insert(index, value); }
    public StringBuilder Append<T>(T value) { parts.Add($"{value}"); return this; }
    public StringBuilder Append(char unit, int count) => Append(new string(unit, count));
    public StringBuilder AppendLine(string text = "") => Append(text + "\n");
    public StringBuilder AppendJoin<S, T>(S separator, IEnumerable<T> items) => Append(string.Join(separator, items));
    public StringBuilder Insert<T>(int index, T value) => Become(ToString().Insert(index, $"{value}"));
    public StringBuilder Remove(int start, int count) => Become(ToString().Remove(start, count));
    public StringBuilder Replace(string old, string by) => Become(ToString().Replace(old, by));
    public StringBuilder Clear() { parts.Clear(); return this; }

    public override string ToString()
    {
        if (parts.Count != 1) Become(_Host.JoinText(parts.ToArray(), ""));
        return parts[0];
    }

    StringBuilder Become(string text) => Clear().Append(text);
}
