/// Counts how many items fall in each bin. An item outside every bin is not counted.
/// Give it a lambda, or override `Bin`, and `Weight` if need be, to count anything else.
public class Histogram : Library
{
    const uint Width = 256, PerGroup = 4096, MostGroups = 1024, SharedBins = 4096;
    protected const uint NoBin = 0xffffffff;

    [ReadOnly] public uint[] counts = new uint[0];

    uint[] whole = new uint[0];
    float[] real = new float[0];
    float lowest, highest, scale;
    bool isReal;
    uint binCount;
    /// What a lambda gave.
    uint[] selectedBins = new uint[0];
    float[] selectedValues = new float[0];

    [GroupShared(SharedBins)] uint[] tile;

    protected virtual uint Bin(uint i)
    {
        if (!isReal) return whole[i];
        float value = real[i];
        if (isnan(value) || value < lowest || value > highest) return NoBin;
        return min((uint)((value - lowest) * scale), binCount - 1);
    }

    protected virtual uint Weight(uint i) => 1;

    [Kernel(Width)] void Clear(uint bin) => counts[bin] = 0;

    /// Each group counts in its own shared memory, where atomics are quick, and adds to the result once.
    [Kernel(Width)]
    void CountFewBins(uint thread, uint items)
    {
        for (uint bin = Group.LocalIndex; bin < binCount; bin += Width) tile[bin] = 0;
        Group.Sync();
        for (uint i = thread; i < items; i += Group.Count.x * Width)
        {
            uint bin = Bin(i);
            if (bin < binCount) Interlocked.Add(ref tile[bin], Weight(i));
        }
        Group.Sync();
        for (uint bin = Group.LocalIndex; bin < binCount; bin += Width)
            if (tile[bin] > 0) Interlocked.Add(ref counts[bin], tile[bin]);
    }

    [Kernel(Width)]
    void CountManyBins(uint i)
    {
        uint bin = Bin(i);
        if (bin < binCount) Interlocked.Add(ref counts[bin], Weight(i));
    }

    /// Counts `Bin(0)` to `Bin(items - 1)` into `counts`.
    public void Run(uint items, uint bins)
    {
        binCount = bins;
        if ((uint)counts.Length == bins) Dispatch(Clear, bins);
        else counts = new uint[bins];
        if (items == 0 || bins == 0) return;
        if (bins > SharedBins) Dispatch(CountManyBins, items);
        else Dispatch(CountFewBins, min((items - 1) / PerGroup + 1, MostGroups) * Width, items);
    }

    [Kernel(Width)] void SelectBins(int i, Func<int, uint> bin) => selectedBins[i] = bin(i);
    [Kernel(Width)] void SelectValues(int i, Func<int, float> value) => selectedValues[i] = value(i);

    static uint BinNumber(uint bin) => bin;
    static uint BinNumber(int bin) => bin < 0 ? NoBin : (uint)bin;

    /// `bin` gives the number of an item's bin, as an `int` or a `uint`.
    public void Run<S, N>(S[] items, Func<S, N> bin, uint bins)
    {
        if (selectedBins.Length != items.Length) selectedBins = new uint[items.Length];
        Dispatch(SelectBins, items.Length, i => BinNumber(bin(items[i])));
        Run(selectedBins, bins);
    }

    /// Counts the items' values in bins of equal width.
    public void Run<S>(S[] items, Func<S, float> value, float low, float high, uint bins)
    {
        if (selectedValues.Length != items.Length) selectedValues = new float[items.Length];
        Dispatch(SelectValues, items.Length, i => value(items[i]));
        Run(selectedValues, low, high, bins);
    }

    /// Each value is the number of its bin.
    public void Run(uint[] values, uint bins)
    {
        whole = values;
        isReal = false;
        Run((uint)values.Length, bins);
    }

    /// Bins of equal width from `low` to `high`. The last includes `high`.
    public void Run(float[] values, float low, float high, uint bins)
    {
        Assert(low < high, $"a histogram from {low} to {high} has no width");
        real = values;
        isReal = true;
        lowest = low;
        highest = high;
        scale = bins / (high - low);
        Run((uint)values.Length, bins);
    }
}
