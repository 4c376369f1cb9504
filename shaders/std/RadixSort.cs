/// A stable, ascending sort of `uint`, `int` or `float` keys, four bits a pass.
/// Give it a lambda, or override `Key`, to sort in another order, or to sort structs.
public class RadixSort<K> : Library
{
    const uint Width = 256, PerThread = 6, Tile = Width * PerThread, Digits = 16;

    K[] spareKeys = new K[0];
    uint[] sparePayloads = new uint[0];
    uint count, tiles, shift;
    Func<K, uint> keyOf;
    /// For each digit and then each tile: how many of its keys have it, and later where the first of them goes.
    uint[] places = new uint[0];
    Scan<uint> scan = new();

    /// Two digits share a word, so each thread has a column of eight counters.
    [GroupShared(8 * Width + 8 * Width / 32)] uint[] counters;
    [GroupShared(Tile)] uint[] order;
    [GroupShared(Digits)] uint[] byDigit;
    GroupScan<uint> scanner = new();

    /// A number whose order is the order wanted.
    protected virtual uint Key(K key) => Ordered(key);

    protected static uint Ordered(uint key) => key;
    protected static uint Ordered(int key) => (uint)key ^ 0x80000000;
    protected static uint Ordered(float key) => asuint(key) ^ ((uint)(asint(key) >> 31) | 0x80000000);

    /// The same for a key of any width, with the low word first.
    static uint2 OrderedWords<N>(N key) => uint2(Ordered(key), 0);
    static uint2 OrderedWords(ulong key) => uint2((uint)(key & 0xffffffff), (uint)(key >> 32));
    static uint2 OrderedWords(long key) => OrderedWords((ulong)key ^ 1ul << 63);
    static uint2 OrderedWords(double key)
    {
        long bits = BitConverter.DoubleToInt64Bits(key);
        return OrderedWords(bits < 0 ? bits ^ long.MaxValue : bits);
    }

    uint Digit(K key) => (keyOf(key) >> (int)shift) & (Digits - 1);

    /// A gap after every 32 words spreads the counters over the banks.
    static uint Padded(uint at) => at + at / 32;
    static uint Counter(uint digit, uint thread) => Padded(digit % 8 * Width + thread);
    static int Half(uint digit) => (int)(digit / 8 * 16);

    [Kernel(Width)]
    void CountDigits(uint thread, K[] keys)
    {
        uint t = Group.LocalIndex, first = Group.Id.x * Tile;
        if (t < Digits) byDigit[t] = 0;
        Group.Sync();
        for (uint i = first + t; i < min(first + Tile, count); i += Width)
            Interlocked.Increment(ref byDigit[Digit(keys[i])]);
        Group.Sync();
        if (t < Digits) places[t * tiles + Group.Id.x] = byDigit[t];
    }

    /// Sorts the indices of this group's tile into `order`, and leaves in `byDigit` how far each digit's keys move.
    void Rank(K[] keys)
    {
        uint t = Group.LocalIndex, first = Group.Id.x * Tile + t * PerThread;
        uint own = min(PerThread, count - min(first, count)), digits = 0;
        for (uint digit = 0; digit < 8; digit++) counters[Counter(digit, t)] = 0;
        for (uint k = 0; k < own; k++) digits |= Digit(keys[first + k]) << (int)(4 * k);
        for (uint k = 0; k < own; k++)
        {
            uint digit = (digits >> (int)(4 * k)) & 15;
            counters[Counter(digit, t)] += 1u << Half(digit);
        }
        Group.Sync();

        uint run = Padded(t * 8), sum = 0;
        for (uint k = 0; k < 8; k++) sum += counters[run + k];
        uint before = scanner.Run(sum, out uint all);
        // The upper eight digits come after all the keys of the lower eight.
        before += all << 16;
        for (uint k = 0; k < 8; k++)
        {
            uint next = before + counters[run + k];
            counters[run + k] = before;
            before = next;
        }
        Group.Sync();

        if (t < Digits) byDigit[t] = places[t * tiles + Group.Id.x] - ((counters[Counter(t, 0)] >> Half(t)) & 0xffff);
        Group.Sync();
        for (uint k = 0; k < own; k++)
        {
            uint digit = (digits >> (int)(4 * k)) & 15, packed = counters[Counter(digit, t)];
            counters[Counter(digit, t)] = packed + (1u << Half(digit));
            order[(packed >> Half(digit)) & 0xffff] = (t * PerThread + k) * Digits + digit;
        }
        Group.Sync();
    }

    // Neighbouring threads move keys that end up side by side.
    [Kernel(Width)]
    void MoveKeys(uint thread, K[] keys, K[] toKeys)
    {
        Rank(keys);
        uint first = Group.Id.x * Tile;
        for (uint rank = Group.LocalIndex; rank < min(Tile, count - first); rank += Width)
        {
            uint entry = order[rank];
            toKeys[byDigit[entry % Digits] + rank] = keys[first + entry / Digits];
        }
    }

    [Kernel(Width)]
    void MovePairs(uint thread, K[] keys, K[] toKeys, uint[] payloads, uint[] toPayloads)
    {
        Rank(keys);
        uint first = Group.Id.x * Tile;
        for (uint rank = Group.LocalIndex; rank < min(Tile, count - first); rank += Width)
        {
            uint entry = order[rank], source = first + entry / Digits, place = byDigit[entry % Digits] + rank;
            toKeys[place] = keys[source];
            toPayloads[place] = payloads[source];
        }
    }

    void Pass(K[] keys, K[] toKeys, uint[] payloads, uint[] toPayloads)
    {
        Dispatch(CountDigits, tiles * Width, keys);
        scan.Exclusive(places, places);
        if (payloads == null || toPayloads == null) Dispatch(MoveKeys, tiles * Width, keys, toKeys);
        else Dispatch(MovePairs, tiles * Width, keys, toKeys, payloads, toPayloads);
        shift += 4;
    }

    /// Sorts in place. Each payload, if there are any, goes where its key goes.
    /// If only the low `bits` bits of `Key` can differ, saying so saves passes.
    public void Sort(K[] keys, uint[] payloads = null, uint bits = 32) => Run(keys, key => Key(key), payloads, bits);

    /// Sorts in place by a number of each item: `Sort(items, p => p.Depth)`. One of 64 bits takes twice as long.
    public void Sort<N>(K[] items, Func<K, N> key)
    {
        Run(items, item => OrderedWords(key(item)).x, null, 32);
        if (sizeof(N) == 8) Run(items, item => OrderedWords(key(item)).y, null, 32);
    }

    void Run(K[] keys, Func<K, uint> key, uint[] payloads, uint bits)
    {
        keyOf = key;
        Assert(payloads == null || payloads.Length == keys.Length, "there must be one payload for each key");
        count = (uint)keys.Length;
        if (count < 2) return;
        tiles = (count - 1) / Tile + 1;
        if ((uint)places.Length != Digits * tiles) places = new uint[Digits * tiles];
        if (spareKeys.Length != keys.Length) spareKeys = new K[count];
        if (payloads != null && sparePayloads.Length != keys.Length) sparePayloads = new uint[count];
        shift = 0;
        while (shift < min(bits, 32u))
        {
            Pass(keys, spareKeys, payloads, sparePayloads);
            Pass(spareKeys, keys, sparePayloads, payloads);
        }
    }
}
