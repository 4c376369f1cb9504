/// A prefix sum over the threads of a group. The group has one dimension, and 128 or 256 threads.
public class GroupScan<T> : Library
{
    [GroupShared(256)] T[] sums;

    /// Every thread of the group must call it. Gives the sum of the values of the threads before this one.
    public T Run(T value, out T total)
    {
        uint t = Group.LocalIndex, wave = t / Wave.Size, waves = Group.Size.x / Wave.Size;
        T before = Wave.PrefixSum(value);
        if (Wave.Lane == Wave.Size - 1) sums[wave] = before + value;
        Group.Sync();
        for (uint apart = 1; apart < waves; apart *= 2)
        {
            bool adds = t >= apart && t < waves;
            T earlier = default;
            if (adds) earlier = sums[t - apart];
            Group.Sync();
            if (adds) sums[t] += earlier;
            Group.Sync();
        }
        if (wave > 0) before += sums[wave - 1];
        total = sums[waves - 1];
        Group.Sync();
        return before;
    }
}
