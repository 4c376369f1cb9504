// What a WGSL compiler would refuse as a constant or as a name.
public class Constants : Script
{
    struct vec3f { public float let, type; }
    const int final = 2147483647;
    float[] array = { 1, 2 }, texture = { 3 };
    uint target = 4, __hidden = 5, größe = 6;
    vec3f module;

    static float length(float fn) => fn + 1;
    int loop(int var, int self, int thread_id, int @params) => var + self + thread_id + @params;

    void All(int one)
    {
        int zero = 0, large = final, shift = 33;
        uint none = 0;
        Assert(large + one == int.MinValue && large * 2 == -2 && -int.MinValue * one == int.MinValue);
        Assert(one << shift == 2 && one << 33 == 2 && 1 << one == 2 && (none - 1) >> 31 == 1);
        Assert(all(int2(final, 1) + int2(1, 1) == int2(int.MinValue, 2)));
        Assert(all((int2)(float2(1e20f, -2.5f) * 1) == int2(2147483520, -2)));
        if (one == 0) Assert(one / zero == one && all(int2(1, 2) % int2(0, 1) == int2(0, 0)) && all(sqrt(float2(-1, 1)) > 0));
        if (one == 0) Assert(array[-one] + array[2000000000] + smoothstep(1f, 1f, one) + one / 0f > 0);
        Assert(clamp(one, 5, 2) == 2 && float.MaxValue > one && float.PositiveInfinity > one && isnan(float.NaN));
        float min = length(array[1]), value = texture[0], result = module.let + module.type;
        Assert(max(min, value) == 3 && result == 3 && target + __hidden + größe == 15 && loop(1, 2, 3, 4) == 10);
        Assert(Math.Min(min, 1f) == 1 && select(one < 2, one, 2) == 1);
        Assert(((one < 2) == (3 > one)) && (one & 3 | 4 ^ one << 1 + one) == 1 && - -one == 1 && one - -1 == 2);
    }

    [Kernel] void main(uint i, int one) => All(one);

    void Start()
    {
        module = new vec3f { let = 1, type = 2 };
        All(1);
        Dispatch(main, 1, 1);
    }
}
