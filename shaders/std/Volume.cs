// `Draw.Volume`: gives each value a colour and a density, of eight bits a channel, for the renderer's rays to march
// through. `T` is `float` or `float4`.
static class _Volumes
{
    const int MostVoxels = 256 * 256 * 256;

    public static void Volume<T>(this _BuiltIn builtIn, T[,,] values, float low = 0, float high = 1, float opacity = 8)
    {
        float3 size = float3(values.GetLength(0), values.GetLength(1), values.GetLength(2)) - 1;
        Volume(builtIn, values, low, high, opacity, size / 2, size);
    }

    public static void Volume<T>(
        this _BuiltIn builtIn, T[,,] values, float low, float high, float opacity, float3 center, float3 size)
    {
        int3 sides = int3(values.GetLength(0), values.GetLength(1), values.GetLength(2));
        Assert(cmin(sides) > 1, $"a volume needs 2 values or more on each side, and these are {sides}");
        Assert(values.Length <= MostVoxels, $"this volume has {values.Length} values; the limit is {MostVoxels}");
        Assert(low != high, $"a volume's `low` and `high` are both {low}");
        Render(_Volume<T>.Fill, 1 + (values.Length + 15) / 16, values, low, high, opacity, center, abs(size));
    }

    // A heatmap's colours.
    public static float4 Shade(float value, float low, float high)
    {
        float share = saturate(unlerp(low, high, value)), place = share * 5;
        float3 color = lerp(float3(40, 26, 92), float3(56, 78, 150), saturate(place));
        color = lerp(color, float3(36, 132, 156), saturate(place - 1));
        color = lerp(color, float3(52, 180, 128), saturate(place - 2));
        color = lerp(color, float3(164, 214, 72), saturate(place - 3));
        color = lerp(color, float3(252, 234, 92), saturate(place - 4));
        return float4(color / 255, share);
    }

    public static float4 Shade(float4 value, float low, float high) => float4(value.rgb, unlerp(low, high, value.a));
}

static class _Volume<T>
{
    // The first thread draws the box, and each of the others sixteen voxels.
    [Draw]
    public static void Fill(uint i, T[,,] values, float low, float high, float opacity, float3 center, float3 size)
    {
        if (i == 0)
        {
            Draw.Volume(center - size / 2, center + size / 2, opacity, Sides(values));
            return;
        }
        uint first = (i - 1) * 16;
        Draw.Volume(i, Four(values, first, low, high), Four(values, first + 4, low, high),
            Four(values, first + 8, low, high), Four(values, first + 12, low, high));
    }

    static uint3 Sides(T[,,] values) => (uint3)int3(values.GetLength(0), values.GetLength(1), values.GetLength(2));

    static uint4 Four(T[,,] values, uint first, float low, float high) =>
        uint4(Voxel(values, first, low, high), Voxel(values, first + 1, low, high),
            Voxel(values, first + 2, low, high), Voxel(values, first + 3, low, high));

    static uint Voxel(T[,,] values, uint index, float low, float high)
    {
        uint3 sides = Sides(values);
        if (index >= sides.x * sides.y * sides.z) return 0;
        T value = values[index / (sides.y * sides.z), index / sides.z % sides.y, index % sides.z];
        uint4 bytes = (uint4)(saturate(_Volumes.Shade(value, low, high)) * 255 + 0.5f);
        return bytes.r | (bytes.g << 8) | (bytes.b << 16) | (bytes.a << 24);
    }
}
