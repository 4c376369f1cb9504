const uint Width = 16;
const double Gravity = 9.81;
const float3 Up = float3(0, 1, 0);
enum Mode { Off, Slow = 5, Fast, Both = Slow | Fast }

void Check(int one)
{
    uint u = (uint)one * 7;
    int k = -3 * one;
    float x = 2.5f * one;
    Assert(u + k == 4 && k < u && !(u < k) && u > k && u >= k && u != k);
    Assert(u - 8 == uint.MaxValue && (uint)k == 4294967293 && -u == -7);
    Assert(k / 2 == -1 && k % 2 == -1 && (k >> 1) == -2 && (k >>> 28) == 15 && (one << 33) == 2);
    Assert(4000000000u * (uint)one % (one * 7) == 3);
    Assert(int.MaxValue + one == int.MinValue);
    Assert((int)x == 2 && (int)-x == -2 && (uint)(x * 2) == 5 && x % 2 == 0.5);
    float half = one * 0.5, root = Math.Sqrt(x * x), g = Gravity * one;
    var weak = 0.25;
    weak *= 2;
    Assert(half == 0.5f && root == x && weak == half && g == 9.81f);
    var mixed = u + k;
    mixed += 2;
    Assert(mixed == 6 && (u + k) % 3 == 1 && (int)Math.Floor(x) == 2 && Math.Round(x) == 2 && Math.Round(x + 1) == 4);
    Assert(Math.Max(k, one) == 1 && max(u, k) == 7 && min(x, 1) == 1 && Math.Abs(k) == 3 && Math.Sign(-x) == -1);
    Assert(clamp(x, 0, 1) == 1 && saturate(-x) == 0 && lerp(2, 4, half) == 3 && frac(x) == 0.5f && mad(u, 2, 1) == 15);
    Assert(abs(pow(-2f * one, 3) + 8) < 1e-4 && abs(log10(1000f * one) - 3) < 1e-5 && abs(cbrt(-8f * one) + 2) < 1e-4);
    Assert(abs(MathF.Sin(MathF.PI / 2 * one) - 1) < 1e-3 && abs(degrees(atan2(x, x)) - 45) < 0.1);
    Assert(asuint(1f * one) == 0x3f800000 && asfloat(0x40000000 * one) == 2 && countbits(u) == 3 && firstbithigh(u) == 2);
    Assert(BitOperations.RotateLeft(0x80000001 * (uint)one, 1) == 3 && BitOperations.Log2(u) == 2 && reversebits((uint)one) == 1u << 31);
    Assert(!isnan(x) && float.IsFinite(x) && x < float.MaxValue && x < float.PositiveInfinity);
    Assert(Width * u == 112 && Up.y == 1 && 0b1010 + 1_000 == 1010 && 'a' + one == 'b');

    var mode = (Mode)(5 * one);
    mode++;
    Assert(mode == Mode.Fast && (int)Mode.Both == 7 && mode > Mode.Off && mode - Mode.Slow == 1 && Mode.Both.HasFlag(mode) && mode != 0);

    float3 v = new float3(1, 2, 3) * one, w = float3(v.zy, 1);
    Assert(w == float3(3, 2, 1) && v != w && all(v + w == 4) && any(v < w) && dot(v, w) == 10 && v[one] == 2);
    Assert(cross(v, w) == float3(-4, 8, -4) && lengthsq(v) == 14 && csum(v) == 6 && cmax(v) == 3 && v.zyx.x == 3);
    v.xz = v.zx;
    v.yz += 1;
    v[one] *= 2;
    Assert(v == float3(3, 6, 2) && (int3)(v * 0.5) == int3(1, 3, 1) && -v.x == -3 && select(v, w, v > w) == w);
    int2 cell = int2(u, k) >> 1;
    Assert(cell == int2(3, -2) && cell * 0.5f == float2(1.5f, -1) && abs(cell).y == 2 && uint2(u, u) % 4 == uint2(3, 3));

    var m = float2x2(1, 2, 3, 4 * one);
    Assert(m[0] == float2(1, 2) && m[1][0] == 3 && m._m01 == 2 && determinant(m) == -2);
    Assert(mul(m, float2(1, 0)) == float2(1, 3) && mul(float2(1, 0), m) == float2(1, 2) && mul(m, m)[0] == float2(7, 10));
    m[one].x = 9;
    Assert(transpose(m)[0].y == 9 && (m * 2 - m)[1] == float2(9, 4) && mul(float2x2.identity, m) == m && (m / 2)[0].y == 1);
    var wide = float2x3(1, 2, 3, 4, 5, 6);
    Assert(mul(wide, float3(1, 1, one)) == float2(6, 15) && mul(wide, transpose(wide))[1].y == 77);
}
