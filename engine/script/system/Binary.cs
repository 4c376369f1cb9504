// Numbers as bytes, low ones first.
static class _BitConverter
{
    public static bool IsLittleEndian => true;
    public static byte[] GetBytes(short value) => Bytes((ulong)value, 2);
    public static byte[] GetBytes(ushort value) => Bytes(value, 2);
    public static byte[] GetBytes(int value) => Bytes((ulong)value, 4);
    public static byte[] GetBytes(uint value) => Bytes(value, 4);
    public static byte[] GetBytes(long value) => Bytes((ulong)value, 8);
    public static byte[] GetBytes(ulong value) => Bytes(value, 8);
    public static byte[] GetBytes(float value) => Bytes(asuint(value), 4);
    public static byte[] GetBytes(double value) => GetBytes(BitConverter.DoubleToInt64Bits(value));
    public static short ToInt16(byte[] bytes, int start = 0) => (short)Bits(bytes, start, 2);
    public static ushort ToUInt16(byte[] bytes, int start = 0) => (ushort)Bits(bytes, start, 2);
    public static int ToInt32(byte[] bytes, int start = 0) => (int)Bits(bytes, start, 4);
    public static uint ToUInt32(byte[] bytes, int start = 0) => (uint)Bits(bytes, start, 4);
    public static long ToInt64(byte[] bytes, int start = 0) => (long)Bits(bytes, start, 8);
    public static ulong ToUInt64(byte[] bytes, int start = 0) => Bits(bytes, start, 8);
    public static float ToSingle(byte[] bytes, int start = 0) => asfloat(ToUInt32(bytes, start));
    public static double ToDouble(byte[] bytes, int start = 0) => BitConverter.Int64BitsToDouble(ToInt64(bytes, start));

    static byte[] Bytes(ulong bits, int count)
    {
        var bytes = new byte[count];
        for (int i = 0; i < count; i++) bytes[i] = (byte)(bits >> 8 * i);
        return bytes;
    }

    static ulong Bits(byte[] bytes, int start, int count)
    {
        ulong bits = 0;
        for (int i = 0; i < count; i++) bits |= (ulong)bytes[start + i] << 8 * i;
        return bits;
    }
}

/// A row of bits. Threads that set neighbours do not race.
public class BitArray
{
    readonly uint[] words;

    public BitArray(int length, bool value = false) { (Length, words) = (length, new uint[(length + 31) / 32]); SetAll(value); }
    public int Length { get; }
    public int Count => Length;
    public bool this[int index] { get => Get(index); set => Set(index, value); }
    public bool Get(int index) => (words[Checked(index) / 32] >> index & 1) == 1;
    public void SetAll(bool value) => Array.Fill(words, value ? uint.MaxValue : 0);

    public void Set(int index, bool value)
    {
        if (value) Interlocked.Or(ref words[Checked(index) / 32], 1u << index);
        else Interlocked.And(ref words[Checked(index) / 32], ~(1u << index));
    }

    int Checked(int index) => (uint)index < (uint)Length ? index : throw new ArgumentOutOfRangeException("index");
}
