// `Draw.Box` and `Draw.WireBox`. They have no loops, so that `Render` knows how many shapes they make.
static class _Box
{
    public static void Box(this _BuiltIn builtIn, float3 center, float3 size, float4 color)
    {
        float3 x = float3(size.x / 2, 0, 0), y = float3(0, size.y / 2, 0), z = float3(0, 0, size.z / 2);
        OppositeFaces(center, x, y, z, color);
        OppositeFaces(center, y, z, x, color);
        OppositeFaces(center, z, x, y, color);
    }

    public static void WireBox(this _BuiltIn builtIn, float3 center, float3 size, float4 color)
    {
        float3 x = float3(size.x / 2, 0, 0), y = float3(0, size.y / 2, 0), z = float3(0, 0, size.z / 2);
        ParallelEdges(center, x, y, z, color);
        ParallelEdges(center, y, z, x, color);
        ParallelEdges(center, z, x, y, color);
    }

    static void OppositeFaces(float3 center, float3 outward, float3 u, float3 v, float4 color)
    {
        float3 front = center + outward, back = center - outward;
        Draw.Quad(front - u - v, front + u - v, front + u + v, front - u + v, color);
        Draw.Quad(back - u - v, back + u - v, back + u + v, back - u + v, color);
    }

    static void ParallelEdges(float3 center, float3 along, float3 u, float3 v, float4 color)
    {
        float3 start = center - along, end = center + along;
        Draw.Line(start - u - v, end - u - v, color);
        Draw.Line(start + u - v, end + u - v, color);
        Draw.Line(start + u + v, end + u + v, color);
        Draw.Line(start - u + v, end - u + v, color);
    }
}
