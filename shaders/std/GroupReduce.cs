/// Combines one value from each thread of a group. The group has one dimension, and its size is a power of two
/// from 128 to 256. `T` is a number or a vector.
public class GroupReduce<T> : Library
{
    [GroupShared(256)] T[] tile;

    /// Must not depend on the order of its arguments.
    protected virtual T Combine(T a, T b) => a + b;

    /// A wave passes only words of 32 bits.
    static V OfPartner<V>(V value, uint apart) => Wave.ShuffleXor(value, apart);
    static ulong OfPartner(ulong value, uint apart)
    {
        uint2 words = Wave.ShuffleXor(uint2((uint)(value & 0xffffffff), (uint)(value >> 32)), apart);
        return (ulong)words.y << 32 | words.x;
    }
    static long OfPartner(long value, uint apart) => (long)OfPartner((ulong)value, apart);
    static double OfPartner(double value, uint apart) =>
        BitConverter.Int64BitsToDouble(OfPartner(BitConverter.DoubleToInt64Bits(value), apart));

    /// Every thread of the group must call it. The first thread gets the result.
    public T Run(T value)
    {
        // Both loops walk the same tree, so a float sum has the same bits at any width of wave.
        for (uint apart = 1; apart < Wave.Size; apart *= 2)
            value = Combine(value, OfPartner(value, apart));

        uint t = Group.LocalIndex;
        for (uint apart = Wave.Size; apart < Group.Size.x; apart *= 2)
        {
            uint side = t & (2 * apart - 1);
            if (side == apart) tile[t] = value;
            Group.Sync();
            if (side == 0) value = Combine(value, tile[t + apart]);
        }
        Group.Sync();
        return value;
    }
}
