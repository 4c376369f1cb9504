// Built-in functions against known values, on both sides.
public class Maths : Script
{
    static bool Near(float a, float b) => abs(a - b) < 1e-3f * max(1f, abs(b));
    static bool Near(float3 a, float3 b) => distance(a, b) < 1e-3f;

    void All(float one)
    {
        float half = one / 2, two = one * 2;
        Assert(Near(sqrt(two), 1.41421f) && Near(rsqrt(two), 0.70711f) && Near(exp(one), 2.71828f) && Near(exp2(half), 1.41421f));
        Assert(Near(log(two), 0.69315f) && Near(log2(two), 1) && Near(log10(two * 500), 3));
        Assert(Near(pow(-two, 3), -8) && pow(one - 1, 0) == 1 && Near(pow(two, half), 1.41421f));
        Assert(Near(pow(float3(-two, 0, 4), float3(2, 2, half)), float3(4, 0, 2)));
        Assert(Near(sin(half), 0.47943f) && Near(cos(half), 0.87758f) && Near(tan(half), 0.5463f) && Near(atan2(one, -one), 2.35619f));
        Assert(Near(asin(half), 0.5236f) && Near(acos(half), 1.0472f) && Near(atan(half), 0.46365f) && Near(tanh(half), 0.46212f));
        Assert(floor(-half) == -1 && ceil(half) == 1 && round(2 + half) == 2 && trunc(-1 - half) == -1 && frac(-half / 2) == 0.75f);
        Assert(saturate(two) == 1 && lerp(two, 4f, half) == 3 && step(one, two) == 1 && Near(smoothstep(0f, two, half), 0.15625f));
        Assert(sign(-two) == -1 && mad(two, two, one) == 5 && Near(-5 * one % 3, -2) && (int)(-7 * one) / 2 == -3 && (int)(-7 * one) % 2 == -1);
        float3 a = float3(one, two, 2), up = float3(0, one, 0);
        Assert(dot(a, a) == 9 && Near(length(a), 3) && Near(normalize(a), a / 3) && Near(cross(a, up), float3(-2, 0, 1)));
        Assert(Near(reflect(a, up), float3(1, -2, 2)) && Near(lerp(a, up, half), float3(0.5f, 1.5f, 1)));
        Assert(Near(refract(float3(0.6f, -0.8f, 0), up, half), float3(0.3f, -0.95394f, 0)) && Near(refract(float3(0.8f, -0.6f, 0), up, two), 0 * a));
        Assert(!Mouse.Down && !Mouse.RightDown && all(Mouse.Position == Mouse.Delta) && Time == DeltaTime && Frame == 0);
        uint bits = (uint)one * 0x0ff0;
        Assert(countbits(bits) == 8 && firstbithigh(bits) == 11 && firstbitlow(bits) == 4 && reversebits(bits) == 0x0ff00000);
        Assert(asuint(one) == 0x3f800000 && asfloat(0x40000000u) == two && asint(-two) < 0);
        Assert(isinf(asfloat(0x7f800000u * (uint)one)) && !any(isnan(a)) && any(a > 1) && !all(a > 1));
    }

    [Kernel] void OnDevice(uint i, float one) => All(one);
    void Start() { All(1); Dispatch(OnDevice, 1, 1f); }
}
