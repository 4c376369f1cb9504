// `Draw.Mesh`: a `Render` with a thread for each triangle. `T` is the type of an index.
static class _Meshes
{
    public static void Mesh<T>(this _BuiltIn builtIn, float3[] vertices, T[] triangles, float4 color) =>
        Render(_Mesh<T>.Flat, Count(triangles), vertices, triangles, color);

    public static void Mesh<T>(this _BuiltIn builtIn, float3[] vertices, T[] triangles, float4[] colors)
    {
        Assert(colors.Length == vertices.Length, $"a mesh has {vertices.Length} vertices and {colors.Length} colours");
        Render(_Mesh<T>.FlatColored, Count(triangles), vertices, triangles, colors);
    }

    public static void Mesh<T>(this _BuiltIn builtIn, float3[] vertices, T[] triangles, float3[] normals, float4 color)
    {
        Assert(normals.Length == vertices.Length, $"a mesh has {vertices.Length} vertices and {normals.Length} normals");
        Render(_Mesh<T>.Smooth, Count(triangles), vertices, triangles, normals, color);
    }

    public static void Mesh<T>(this _BuiltIn builtIn, float3[] vertices, T[] triangles, float3[] normals, float4[] colors)
    {
        Assert(normals.Length == vertices.Length, $"a mesh has {vertices.Length} vertices and {normals.Length} normals");
        Assert(colors.Length == vertices.Length, $"a mesh has {vertices.Length} vertices and {colors.Length} colours");
        Render(_Mesh<T>.SmoothColored, Count(triangles), vertices, triangles, normals, colors);
    }

    static int Count<T>(T[] triangles)
    {
        Assert(triangles.Length % 3 == 0, $"a mesh has three indices for each triangle, and this one has {triangles.Length}");
        return triangles.Length / 3;
    }
}

static class _Mesh<T>
{
    static uint3 Corners(T[] triangles, uint i) =>
        uint3((uint)triangles[3 * i], (uint)triangles[3 * i + 1], (uint)triangles[3 * i + 2]);

    [Draw]
    public static void Flat(uint i, float3[] vertices, T[] triangles, float4 color)
    {
        uint3 at = Corners(triangles, i);
        Draw.Triangle(vertices[at.x], vertices[at.y], vertices[at.z], color);
    }

    [Draw]
    public static void FlatColored(uint i, float3[] vertices, T[] triangles, float4[] colors)
    {
        uint3 at = Corners(triangles, i);
        Draw.Triangle(vertices[at.x], vertices[at.y], vertices[at.z], colors[at.x], colors[at.y], colors[at.z]);
    }

    [Draw]
    public static void Smooth(uint i, float3[] vertices, T[] triangles, float3[] normals, float4 color)
    {
        uint3 at = Corners(triangles, i);
        Draw.Triangle(vertices[at.x], vertices[at.y], vertices[at.z], normals[at.x], normals[at.y], normals[at.z], color);
    }

    [Draw]
    public static void SmoothColored(uint i, float3[] vertices, T[] triangles, float3[] normals, float4[] colors)
    {
        uint3 at = Corners(triangles, i);
        Draw.Triangle(vertices[at.x], vertices[at.y], vertices[at.z], normals[at.x], normals[at.y], normals[at.z],
            colors[at.x], colors[at.y], colors[at.z]);
    }
}
