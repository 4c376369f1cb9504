// Parses n numbers, one on each line. The naive version gives a thread a slab of text, and knows no exponents.
public class ParseBench : Script
{
    const uint Slab = 4096;
    public uint n;
    public uint[] text;
    public float[] output;
    uint[] lines;
    NumberParser library = new();

    public void Tuned() => output = library.Parse(text);

    uint Byte(uint at) => (text[at / 4] >> (int)(at % 4 * 8)) & 255;
    bool StartsLine(uint at) => Byte(at) > ' ' && (at == 0 || Byte(at - 1) == '\n');
    uint End(uint slab) => min((slab + 1) * Slab, (uint)text.Length * 4);

    [Kernel(64)]
    void Count(uint slab)
    {
        uint count = 0;
        for (uint at = slab * Slab; at < End(slab); at++) if (StartsLine(at)) count++;
        lines[slab] = count;
    }

    [Kernel(64)]
    void Read(uint slab)
    {
        uint index = 0;
        for (uint before = 0; before < slab; before++) index += lines[before];
        for (uint at = slab * Slab; at < End(slab); at++)
        {
            if (!StartsLine(at)) continue;
            uint digits = 0;
            for (uint next = at; Byte(next) != '\n'; next++)
                if (Byte(next) >= '0') digits = digits * 10 + Byte(next) - '0';
            output[index++] = digits * (Byte(at) == '-' ? -1e-4f : 1e-4f);
        }
    }

    public void Naive()
    {
        uint slabs = ((uint)text.Length * 4 + Slab - 1) / Slab;
        lines = new uint[slabs];
        output = new float[n];
        Dispatch(Count, slabs);
        Dispatch(Read, slabs);
    }
}
