// Numbers of 8, 16 and 64 bits, and the operations on floats that .NET defines to the bit.

static void Wide(int one)
{
    double tenth = 0.1 * one;
    Assert(tenth + 0.2 == 0.30000000000000004 && tenth / 3 == 0.03333333333333333 && Math.Sqrt(2.0 * one) == 1.4142135623730951);
    Assert(1e300 % (7.0 * one) == 1 && Math.Pow(-2.0 * one, 3) == -8 && Math.Log10(1e15 * one) == 15);

    long big = 3_000_000_000L * one;
    Assert(big * big == 9_000_000_000_000_000_000L && -big / 7 == -428571428 && -big % 7 == -4 && long.MinValue + one >> 62 == -2);
    Assert((ulong)-big >> 60 == 15 && BitOperations.PopCount((ulong)-one) == 64 && (double)(big + 1) == 3000000001.0);

    Assert((long)(1e300 * one) == long.MaxValue && (long)(-1e300 * one) == long.MinValue && (ulong)(1e30f * one) == ulong.MaxValue);

    double3 a = new(one, 2, 3);
    a.zx = a.xz;
    Assert(dot(a, a) == 14 && a[one + 1] == 1 && cross(a, new double3(0, 0, 1)).y == -3 && all(a.zyx < new double3(2, 3, 4)));
}

static void Small(int one)
{
    byte wraps = (byte)(254 + one);
    wraps += 3;
    short least = (short)(32767 + one);
    sbyte signed = (sbyte)(200 * one);
    Assert(wraps == 2 && least == -32768 && signed == -56 && (ushort)-one == 65535 && (wraps ^ 3u) - 2 == uint.MaxValue);

    // Ties go to the even half, and the greatest is 65504.
    Assert((float)(half)(2049f * one) == 2048 && (float)(half)(2051f * one) == 2052 && float.IsInfinity((half)(65520f * one)));
    Assert((float)(half)(4e-8f * one) == 5.9604645e-8f);
}

static void Exact(int one)
{
    float nan = float.NaN * one, zero = 0f * one;
    Assert(1e10f % (3f * one) == 1 && -5.5f % (2f * one) == -1.5f && float.IsNaN(one % zero) && 3f * one % float.PositiveInfinity == 3);
    Assert(float.IsNaN(MathF.Max(nan, 1)) && float.IsNaN(float.Min(1, nan)) && asuint(MathF.Min(zero, -zero)) == 0x80000000);
    Assert(MathF.CopySign(2, -zero) == -2);
}

void Check(int one)
{
    Wide(one);
    Small(one);
    Exact(one);
}
