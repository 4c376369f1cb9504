/// Combines one value from each thread of a group. The group has one dimension, and its size is a power of two
/// from 128 to 256. `T` is a number or a vector.
public class GroupReduce<T> : Library
{
    [GroupShared(256)] T[] tile;

    /// Must not depend on the order of its arguments.
    protected virtual T Combine(T a, T b) => a + b;

    /// Every thread of the group must call it. The first thread gets the result.
    public T Run(T value)
    {
        // Both loops walk the same tree, so a float sum has the same bits at any width of wave.
        for (uint apart = 1; apart < Wave.Size; apart *= 2)
            value = Combine(value, Wave.ShuffleXor(value, apart));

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
