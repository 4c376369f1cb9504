// Numbers from text, and from one another. There is one culture: a decimal point, and commas between thousands.

public struct CultureInfo
{
    public static CultureInfo InvariantCulture => default;
    public static CultureInfo CurrentCulture => default;
}

[Flags]
public enum NumberStyles { None, Integer = 7, Number = 111, Float = 167, Any = 511, HexNumber = 515 }

static class _Parsing
{
    public enum Outcome { Parsed, Malformed, TooLarge }

    public static void Require(Outcome outcome, string text)
    {
        if (outcome == Outcome.Malformed) throw new FormatException($"The input string '{text}' was not in a correct format.");
        if (outcome == Outcome.TooLarge) throw new OverflowException($"The value '{text}' is too large or too small for its type.");
    }

    // `bits` are those of the number, if it lies from `least` to `most`.
    public static Outcome Whole(string text, int radix, long least, ulong most, out ulong bits)
    {
        bits = 0;
        char[] units = text.Trim().ToUpper().ToCharArray();
        bool isNegative = units.Length > 0 && units[0] == '-', isTooLarge = false;
        int start = isNegative || (units.Length > 0 && units[0] == '+') ? 1 : 0;
        if (start == units.Length) return Outcome.Malformed;
        ulong size = 0, limit = isNegative ? (ulong)-least : most;
        foreach (char unit in units[start..])
        {
            int digit = char.IsDigit(unit) ? unit - '0' : unit >= 'A' ? unit - 'A' + 10 : radix;
            if (digit >= radix) return Outcome.Malformed;
            isTooLarge |= (ulong)digit > limit || size > (limit - (ulong)digit) / (ulong)radix;
            size = size * (ulong)radix + (ulong)digit;
        }
        if (!isTooLarge) bits = isNegative ? 0 - size : size;
        return isTooLarge ? Outcome.TooLarge : Outcome.Parsed;
    }

    public static ulong Whole(string text, int radix, long least, ulong most)
    {
        Require(Whole(text, radix, least, most, out ulong bits), text);
        return bits;
    }

    public static int Radix(NumberStyles style) => style == NumberStyles.HexNumber ? 16 : 10;

    // The text as the machine takes it, or else "".
    public static string Real(string text)
    {
        char[] units = text.Trim().ToUpper().ToCharArray();
        int at = 0;
        bool Eat(char wanted) { bool found = at < units.Length && units[at] == wanted; if (found) at++; return found; }
        bool EatDigit() => at < units.Length && char.IsDigit(units[at]) && Eat(units[at]);
        bool EatDigits() { int start = at; while (EatDigit()) { } return at > start; }

        if (!Eat('-')) Eat('+');
        if (new string(units[at..]) is "NAN" or "INFINITY") return new(units);
        bool hasDigits = EatDigits();
        while (hasDigits && Eat(',')) EatDigits();
        if (Eat('.')) hasDigits |= EatDigits();
        if (Eat('E'))
        {
            if (!Eat('-')) Eat('+');
            hasDigits &= EatDigits();
        }
        return hasDigits && at == units.Length ? new string(units).Replace(",", "") : "";
    }
}

static class _int
{
    public static int Parse(string text, CultureInfo culture = default) => Parse(text, NumberStyles.Integer);
    public static int Parse(string text, NumberStyles style, CultureInfo culture = default) => (int)_Parsing.Whole(text, _Parsing.Radix(style), (long)int.MinValue, (ulong)int.MaxValue);
    public static bool TryParse(string text, out int value) => TryParse(text, NumberStyles.Integer, default, out value);
    public static bool TryParse(string text, CultureInfo culture, out int value) => TryParse(text, out value);

    public static bool TryParse(string text, NumberStyles style, CultureInfo culture, out int value)
    {
        var outcome = _Parsing.Whole(text, _Parsing.Radix(style), (long)int.MinValue, (ulong)int.MaxValue, out ulong bits);
        value = (int)bits;
        return outcome == _Parsing.Outcome.Parsed;
    }
}

static class _uint
{
    public static uint Parse(string text, CultureInfo culture = default) => Parse(text, NumberStyles.Integer);
    public static uint Parse(string text, NumberStyles style, CultureInfo culture = default) => (uint)_Parsing.Whole(text, _Parsing.Radix(style), (long)uint.MinValue, (ulong)uint.MaxValue);
    public static bool TryParse(string text, out uint value) => TryParse(text, NumberStyles.Integer, default, out value);
    public static bool TryParse(string text, CultureInfo culture, out uint value) => TryParse(text, out value);

    public static bool TryParse(string text, NumberStyles style, CultureInfo culture, out uint value)
    {
        var outcome = _Parsing.Whole(text, _Parsing.Radix(style), (long)uint.MinValue, (ulong)uint.MaxValue, out ulong bits);
        value = (uint)bits;
        return outcome == _Parsing.Outcome.Parsed;
    }
}

static class _long
{
    public static long Parse(string text, CultureInfo culture = default) => Parse(text, NumberStyles.Integer);
    public static long Parse(string text, NumberStyles style, CultureInfo culture = default) => (long)_Parsing.Whole(text, _Parsing.Radix(style), (long)long.MinValue, (ulong)long.MaxValue);
    public static bool TryParse(string text, out long value) => TryParse(text, NumberStyles.Integer, default, out value);
    public static bool TryParse(string text, CultureInfo culture, out long value) => TryParse(text, out value);

    public static bool TryParse(string text, NumberStyles style, CultureInfo culture, out long value)
    {
        var outcome = _Parsing.Whole(text, _Parsing.Radix(style), (long)long.MinValue, (ulong)long.MaxValue, out ulong bits);
        value = (long)bits;
        return outcome == _Parsing.Outcome.Parsed;
    }
}

static class _ulong
{
    public static ulong Parse(string text, CultureInfo culture = default) => Parse(text, NumberStyles.Integer);
    public static ulong Parse(string text, NumberStyles style, CultureInfo culture = default) => (ulong)_Parsing.Whole(text, _Parsing.Radix(style), (long)ulong.MinValue, (ulong)ulong.MaxValue);
    public static bool TryParse(string text, out ulong value) => TryParse(text, NumberStyles.Integer, default, out value);
    public static bool TryParse(string text, CultureInfo culture, out ulong value) => TryParse(text, out value);

    public static bool TryParse(string text, NumberStyles style, CultureInfo culture, out ulong value)
    {
        var outcome = _Parsing.Whole(text, _Parsing.Radix(style), (long)ulong.MinValue, (ulong)ulong.MaxValue, out ulong bits);
        value = (ulong)bits;
        return outcome == _Parsing.Outcome.Parsed;
    }
}

static class _short
{
    public static short Parse(string text, CultureInfo culture = default) => (short)_Parsing.Whole(text, 10, short.MinValue, (ulong)short.MaxValue);
    public static bool TryParse(string text, out short value) { bool fits = int.TryParse(text, out int whole) && whole == (short)whole; value = (short)(fits ? whole : 0); return fits; }
}

static class _ushort
{
    public static ushort Parse(string text, CultureInfo culture = default) => (ushort)_Parsing.Whole(text, 10, ushort.MinValue, (ulong)ushort.MaxValue);
    public static bool TryParse(string text, out ushort value) { bool fits = int.TryParse(text, out int whole) && whole == (ushort)whole; value = (ushort)(fits ? whole : 0); return fits; }
}

static class _byte
{
    public static byte Parse(string text, CultureInfo culture = default) => (byte)_Parsing.Whole(text, 10, byte.MinValue, (ulong)byte.MaxValue);
    public static bool TryParse(string text, out byte value) { bool fits = int.TryParse(text, out int whole) && whole == (byte)whole; value = (byte)(fits ? whole : 0); return fits; }
}

static class _sbyte
{
    public static sbyte Parse(string text, CultureInfo culture = default) => (sbyte)_Parsing.Whole(text, 10, sbyte.MinValue, (ulong)sbyte.MaxValue);
    public static bool TryParse(string text, out sbyte value) { bool fits = int.TryParse(text, out int whole) && whole == (sbyte)whole; value = (sbyte)(fits ? whole : 0); return fits; }
}

static class _float
{
    public static float Parse(string text, NumberStyles style, CultureInfo culture = default) => Parse(text);
    public static bool TryParse(string text, CultureInfo culture, out float value) => TryParse(text, out value);
    public static bool TryParse(string text, NumberStyles style, CultureInfo culture, out float value) => TryParse(text, out value);
    public static bool IsNegative(float x) => asint(x) < 0;
    public static bool IsPositiveInfinity(float x) => x == float.PositiveInfinity;
    public static bool IsNegativeInfinity(float x) => x == float.NegativeInfinity;

    public static float Parse(string text, CultureInfo culture = default)
    {
        if (!TryParse(text, out float value)) _Parsing.Require(_Parsing.Outcome.Malformed, text);
        return value;
    }

    public static bool TryParse(string text, out float value)
    {
        string plain = _Parsing.Real(text);
        value = plain == "" ? 0 : _Host.ParseFloat(plain);
        return plain != "";
    }
}

static class _double
{
    public static double Parse(string text, NumberStyles style, CultureInfo culture = default) => Parse(text);
    public static bool TryParse(string text, CultureInfo culture, out double value) => TryParse(text, out value);
    public static bool TryParse(string text, NumberStyles style, CultureInfo culture, out double value) => TryParse(text, out value);
    public static bool IsNegative(double x) => BitConverter.DoubleToInt64Bits(x) < 0;
    public static bool IsPositiveInfinity(double x) => x == double.PositiveInfinity;
    public static bool IsNegativeInfinity(double x) => x == double.NegativeInfinity;

    public static double Parse(string text, CultureInfo culture = default)
    {
        if (!TryParse(text, out double value)) _Parsing.Require(_Parsing.Outcome.Malformed, text);
        return value;
    }

    public static bool TryParse(string text, out double value)
    {
        string plain = _Parsing.Real(text);
        value = plain == "" ? 0 : _Host.ParseDouble(plain);
        return plain != "";
    }
}

static class _bool
{
    public static bool Parse(string text) { if (!TryParse(text, out bool value)) _Parsing.Require(_Parsing.Outcome.Malformed, text); return value; }
    public static bool TryParse(string text, out bool value) { text = text.Trim().ToLower(); value = text == "true"; return value || text == "false"; }
}

/// Conversions that round to the nearest, and throw for what does not fit.
public static class Convert
{
    public static int ToInt32<T>(T number) => (int)Whole(number, int.MinValue, int.MaxValue);
    public static int ToInt32(string text, CultureInfo culture = default) => int.Parse(text);
    public static uint ToUInt32<T>(T number) => (uint)Whole(number, uint.MinValue, uint.MaxValue);
    public static uint ToUInt32(string text, CultureInfo culture = default) => uint.Parse(text);
    public static long ToInt64<T>(T number) => (long)Whole(number, long.MinValue, long.MaxValue);
    public static long ToInt64(string text, CultureInfo culture = default) => long.Parse(text);
    public static short ToInt16<T>(T number) => (short)Whole(number, short.MinValue, short.MaxValue);
    public static short ToInt16(string text, CultureInfo culture = default) => short.Parse(text);
    public static byte ToByte<T>(T number) => (byte)Whole(number, byte.MinValue, byte.MaxValue);
    public static byte ToByte(string text, CultureInfo culture = default) => byte.Parse(text);
    public static int ToInt32(string text, int radix) => radix == 10 ? int.Parse(text) : (int)_Parsing.Whole(text, radix, 0, uint.MaxValue);
    public static long ToInt64(string text, int radix) => radix == 10 ? long.Parse(text) : (long)_Parsing.Whole(text, radix, 0, ulong.MaxValue);
    public static float ToSingle<T>(T number) => (float)number;
    public static float ToSingle(string text, CultureInfo culture = default) => float.Parse(text);
    public static double ToDouble<T>(T number) => (double)number;
    public static double ToDouble(string text, CultureInfo culture = default) => double.Parse(text);
    public static bool ToBoolean<T>(T number) => (double)number != 0;
    public static bool ToBoolean(string text) => bool.Parse(text);
    public static char ToChar(int unit) => (char)Whole(unit, 0, 65535);
    public static string ToString<T>(T value, CultureInfo culture = default) => $"{value}";
    public static string ToString(int number, int radix) => radix == 10 ? $"{number}" : Digits((uint)number, radix);
    public static string ToString(long number, int radix) => radix == 10 ? $"{number}" : Digits((ulong)number, radix);

    static string Digits(ulong number, int radix)
    {
        string last = $"{"0123456789abcdef"[(int)(number % (ulong)radix)]}";
        return number < (ulong)radix ? last : Digits(number / (ulong)radix, radix) + last;
    }

    static long Whole<T>(T number, long least, long most)
    {
        // A `double` cannot hold every `long`, so a whole number goes straight.
        double real = (double)number, nearest = Math.Round(real);
        if (!(nearest >= least && nearest <= most)) _Parsing.Require(_Parsing.Outcome.TooLarge, $"{number}");
        return nearest == real ? (long)number : (long)nearest;
    }
}

/// The members of an enum. In place of `typeof(E)`, these get a value of `E`.
public static class Enum
{
    public static T[] GetValues<T>(T type = default) => _Host.Members(type);
    public static string[] GetNames<T>(T type = default) => Array.ConvertAll(GetValues<T>(), member => $"{member}");
    public static string GetName<T>(T member) => IsDefined(member) ? $"{member}" : null;
    public static string GetName<T, V>(T type, V member) => GetName((T)member);
    public static bool IsDefined<T>(T member) => Array.IndexOf(GetValues<T>(), member) >= 0;
    public static bool IsDefined<T, V>(T type, V member) => IsDefined((T)member);
    public static T Parse<T>(T type, string name, bool ignoreCase = false) => Parse<T>(name, ignoreCase);
    public static T Parse<T>(string name, bool ignoreCase = false) => TryParse(name, ignoreCase, out T member) ? member : throw new ArgumentException($"Requested value '{name}' was not found.");
    public static bool TryParse<T>(string name, out T member) => TryParse(name, false, out member);

    public static bool TryParse<T>(string name, bool ignoreCase, out T member)
    {
        var how = ignoreCase ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
        int at = Array.FindIndex(GetNames<T>(), known => string.Equals(known, name.Trim(), how));
        bool isNumber = int.TryParse(name, out int number);
        member = at >= 0 ? GetValues<T>()[at] : (T)number;
        return at >= 0 || isNumber;
    }
}
