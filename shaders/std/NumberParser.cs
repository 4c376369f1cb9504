/// Reads a text of numbers as floats, on the GPU. The text is bytes, four to a `uint` with the first lowest, as a
/// dropped file gives them. White space, commas, semicolons and zero bytes lie between the numbers.
/// Override `IsSeparator` for others.
public class NumberParser : Library
{
    const uint LongestToken = 1024, Nowhere = 0xffffffff;
    /// Nine digits times a power of ten outside these is zero or infinite as a float.
    const int LowestPower = -55, HighestPower = 39;

    /// The most text that is on the device at once. Its numbers may take twice as much.
    [Hidden] public uint chunkBytes = 32 << 20;

    /// The numbers of the last text, or none if it had a bad token.
    [ReadOnly] public float[] values = new float[0];

    /// The line of the first token that is no number, from 1; or else 0.
    [ReadOnly] public uint badLine;
    [ReadOnly] public string badToken = "";

    /// Words `firstWord` onwards are this chunk's own. Beside them lie the word before, and enough for a last token.
    uint[] chunk;
    uint firstWord, markBytes, firstBad;
    uint[] tokenStarts;
    float[] found;

    /// Each power of ten as 64 bits, high word first, and the power of two of the highest.
    uint3[] powers;

    protected virtual bool IsSeparator(uint c) => c == ' ' | c == ',' | c == ';' | c == 0 | c - 9 < 5;

    /// Zero outside the text. It has no branch, since it is compiled into many places.
    uint Byte(uint at)
    {
        uint words = (uint)chunk.Length, bytes = chunk[min(at / 4, words - 1)];
        return select(at >= markBytes & at / 4 < words, (bytes >> (int)(at % 4 * 8)) & 0xff, 0u);
    }

    uint Gap(uint c) => select(IsSeparator(c), 1u, 0u);

    /// A bit for each byte of a word at which a token starts.
    uint Starts(uint word)
    {
        uint at = word * 4;
        uint gaps = Gap(Byte(at - 1)) | Gap(Byte(at)) << 1 | Gap(Byte(at + 1)) << 2 | Gap(Byte(at + 2)) << 3 | Gap(Byte(at + 3)) << 4;
        return gaps & ~(gaps >> 1) & 15;
    }

    /// The high and the low word of a product.
    static uint2 Multiply(uint a, uint b)
    {
        uint low = (a & 0xffff) * (b & 0xffff);
        uint middle = (a >> 16) * (b & 0xffff) + (low >> 16), other = (a & 0xffff) * (b >> 16) + (middle & 0xffff);
        return uint2((a >> 16) * (b >> 16) + (middle >> 16) + (other >> 16), a * b);
    }

    /// The bits of `digits` times 10^power, in integers alone, so that every device gives the same.
    uint FloatBits(uint digits, int power, bool isCut)
    {
        if (digits == 0 || power < LowestPower) return 0;
        if (power > HighestPower) return 0x7f800000;
        int zeros = 31 - (int)firstbithigh(digits);
        uint3 ten = powers[power - LowestPower];
        uint2 product = Multiply(digits << zeros, ten.x);
        uint carried = Multiply(digits << zeros, ten.y).x;
        product.y += carried;
        if (product.y < carried) product.x++;

        int top = (int)firstbithigh(product.x), exponent = (int)ten.z - zeros + top + 1 + 127;
        if (exponent > 254) return 0x7f800000;
        // A subnormal keeps fewer than 24 bits.
        int dropped = top - 23 + max(1 - exponent, 0);
        if (dropped > 32) return 0;
        uint withHalf = product.x >> (dropped - 1), bits = withHalf >> 1;
        bool isAboveHalf = isCut || product.y != 0 || withHalf << (dropped - 1) != product.x;
        if ((withHalf & 1) == 1 && (isAboveHalf || (bits & 1) == 1)) bits++;
        return ((uint)max(exponent - 1, 0) << 23) + bits;
    }

    /// Reads past a word in any letter case, given as up to four letters with the first lowest.
    bool Skip(ref uint at, uint letters)
    {
        uint next = at;
        for (; letters != 0; letters >>= 8, next++)
            if ((Byte(next) | 0x20) != (letters & 0xff)) return false;
        at = next;
        return true;
    }

    bool SkipMinus(ref uint at)
    {
        uint c = Byte(at);
        if (c == '-' || c == '+') at++;
        return c == '-';
    }

    /// Reads past digits, a point and an exponent. Says whether they made a number.
    bool ReadDecimal(ref uint at, uint end, out uint bits)
    {
        uint digits = 0;
        int power = 0;
        bool hasDigits = false, hasPoint = false, isCut = false;
        for (; at < end; at++)
        {
            uint c = Byte(at), digit = c - '0';
            if (c == '.' && !hasPoint) hasPoint = true;
            else if (digit > 9) break;
            else
            {
                hasDigits = true;
                if (digits < 400000000) digits = digits * 10 + digit;
                else { power++; isCut |= digit != 0; }
                if (hasPoint) power--;
            }
        }
        if (hasDigits && (Byte(at) | 0x20) == 'e')
        {
            at++;
            bool isNegative = SkipMinus(ref at);
            uint first = at;
            int exponent = 0;
            for (; at < end && Byte(at) - '0' <= 9; at++) exponent = min(exponent * 10 + (int)(Byte(at) - '0'), 100000);
            hasDigits = at > first;
            power += isNegative ? -exponent : exponent;
        }
        bits = FloatBits(digits, power, isCut);
        return hasDigits;
    }

    float ReadToken(uint start)
    {
        const uint Inf = 0x666e69, Init = 0x74696e69, Y = 0x79, Nan = 0x6e616e;
        uint at = start, bits = 0x7f800000;
        bool isNegative = SkipMinus(ref at), isNumber = true;
        if (Byte(at) <= '9') isNumber = ReadDecimal(ref at, start + LongestToken, out bits);
        else if (Skip(ref at, Nan)) bits = 0x7fc00000;
        else isNumber = Skip(ref at, Inf) && (!Skip(ref at, Init) || Skip(ref at, Y));
        if (!isNumber || !IsSeparator(Byte(at))) Interlocked.Min(ref firstBad, start);
        return asfloat(isNegative ? bits | 0x80000000 : bits);
    }

    /// A token belongs to the word where it starts, and the tokens before it say where its value goes.
    class Tokens : Scan<uint>
    {
        protected override uint Item(uint i) => countbits(Starts(firstWord + i));
        protected override void Store(uint i, uint before, uint item) => NoteTokens(firstWord + i, before);
    }
    Tokens tokens = new();

    void NoteTokens(uint word, uint place)
    {
        for (uint starts = Starts(word); starts != 0; starts &= starts - 1, place++)
            tokenStarts[place] = word * 4 + firstbitlow(starts);
    }

    [Kernel(256)] void ReadTokens(uint i) => found[i] = ReadToken(tokenStarts[i]);

    /// A line ends with LF, CRLF or a lone CR.
    class LineEnds : Reduce<uint>
    {
        protected override uint Item(uint i)
        {
            uint c = Byte(firstWord * 4 + i);
            return c == '\n' || (c == '\r' && Byte(firstWord * 4 + i + 1) != '\n') ? 1u : 0u;
        }
    }
    LineEnds lineEnds = new();

    void MakePowers()
    {
        powers = new uint3[HighestPower - LowestPower + 1];
        for (int power = LowestPower; power <= HighestPower; power++)
        {
            double value = 1;
            for (int k = 0; k < abs(power); k++) value *= 10;
            if (power < 0) value = 1 / value;
            int twos = 0;
            for (; value >= 2; twos++) value /= 2;
            for (; value < 1; twos--) value *= 2;
            double high = Math.Floor(value * 2147483648.0);
            powers[power - LowestPower] = uint3((uint)high, (uint)((value * 2147483648.0 - high) * 4294967296.0), (uint)twos);
        }
    }

    /// Makes the words from `start` the present chunk, and gives their number.
    int Load(uint[] text, int start)
    {
        int words = min((int)max(chunkBytes / 4, 1u), text.Length - start), before = min(start, 1);
        firstWord = (uint)before;
        // A byte-order mark reads as blank.
        markBytes = start <= 1 && (text[0] & 0xffffff) == 0xbfbbef ? 3u : 0u;
        chunk = text;
        if (words < text.Length)
        {
            chunk = new uint[before + min(words + (int)LongestToken / 4 + 1, text.Length - start)];
            Array.Copy(text, start - before, chunk, 0, chunk.Length);
        }
        return words;
    }

    void Blame(uint[] text, int start)
    {
        uint bad = firstBad;
        for (uint at = bad; at < bad + 40 && !IsSeparator(Byte(at)); at++)
            badToken += Byte(at) - 32 < 95 ? (char)Byte(at) : '?';
        badLine = 1 + lineEnds.Sum(bad - firstWord * 4);
        for (int earlier = 0; earlier < start; earlier += (int)max(chunkBytes / 4, 1u))
            badLine += lineEnds.Sum((uint)Load(text, earlier) * 4);
    }

    /// Fills `values`, or else `badLine` and `badToken`. The numbers of a text of one chunk stay on the device.
    public bool TryParse(uint[] text)
    {
        if (powers == null) MakePowers();
        values = new float[0];
        badLine = 0;
        badToken = "";
        firstBad = Nowhere;
        var parts = new float[(text.Length - 1) / (int)max(chunkBytes / 4, 1u) + 1][];
        int count = 0, start = 0, part = 0;
        for (; start < text.Length; part++)
        {
            int words = Load(text, start);
            tokens.Begin((uint)words);
            tokenStarts = new uint[tokens.total];
            found = new float[tokenStarts.Length];
            tokens.End();
            Dispatch(ReadTokens, found.Length);
            if (firstBad != Nowhere)
            {
                Blame(text, start);
                return false;
            }
            parts[part] = found;
            count += found.Length;
            start += words;
        }
        values = part == 1 ? found : new float[count];
        for (int k = 0, at = 0; part > 1 && k < part; at += parts[k].Length, k++)
            Array.Copy(parts[k], 0, values, at, parts[k].Length);
        return true;
    }

    /// As `TryParse`, but a bad token stops the program.
    public float[] Parse(uint[] text)
    {
        Assert(TryParse(text), $"line {badLine}: `{badToken}` is not a number");
        return values;
    }
}
