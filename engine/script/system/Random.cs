/// Random numbers for the CPU. One seed always gives one sequence, which is not .NET's. With no seed it takes 0.
public class Random
{
    ulong state;

    public static Random Shared { get; } = new();

    public Random(int seed = 0) => state = (ulong)seed;

    // SplitMix64.
    ulong NextBits()
    {
        ulong z = state += 0x9E3779B97F4A7C15;
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
        return z ^ (z >> 31);
    }

    /// From 0 up to, but not including, `end`.
    public int Next(int end = int.MaxValue) => Next(0, end);

    /// From `start` up to, but not including, `end`.
    public int Next(int start, int end)
    {
        Assert(start <= end, $"Random.Next cannot go from {start} down to {end}");
        return (int)(start + (long)((NextBits() >> 32) * (ulong)((long)end - start) >> 32));
    }

    /// From 0 up to, but not including, 1.
    public double NextDouble() => (NextBits() >> 11) / 9007199254740992d;

    /// From 0 up to, but not including, 1.
    public float NextSingle() => (NextBits() >> 40) / 16777216f;

    public void Shuffle<T>(T[] items)
    {
        for (int i = items.Length - 1; i > 0; i--)
        {
            int other = Next(i + 1);
            (items[i], items[other]) = (items[other], items[i]);
        }
    }
}
