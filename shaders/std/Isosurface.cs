// `Draw.Isosurface`, by surface nets. Each cell that the surface passes through has one vertex, at the mean of the
// crossings on its edges. Each edge that is crossed joins the vertices of the four cells around it.
static class _Isosurface
{
    struct Vertex
    {
        public float3 position;
        public float3 normal;
    }

    public static void Isosurface(this _BuiltIn builtIn, float[,,] values, float level, float4 color)
    {
        float3 size = (float3)Last(values);
        Isosurface(builtIn, values, level, color, size / 2, size);
    }

    public static void Isosurface(
        this _BuiltIn builtIn, float[,,] values, float level, float4 color, float3 center, float3 size)
    {
        int3 last = Last(values);
        Assert(cmin(last) > 0, $"an isosurface needs 2 values or more on each side, and these are {last + 1}");
        Render(Row, (last.x + 1) * (last.y + 1), values, level, color, center - size / 2, size / (float3)last);
    }

    static int3 Last(float[,,] values) => int3(values.GetLength(0), values.GetLength(1), values.GetLength(2)) - 1;

    // A thread has a whole row, since `Render` keeps room by the thread and most cells make nothing.
    [Draw]
    static void Row(uint row, float[,,] values, float level, float4 color, float3 origin, float3 spacing)
    {
        int3 last = Last(values);
        for (int z = 0; z <= last.z; z++)
        {
            int3 from = int3((int)row / (last.y + 1), (int)row % (last.y + 1), z);
            bool isInside = values[from.x, from.y, from.z] >= level;
            int3 along = int3(1, 0, 0);
            for (int axis = 0; axis < 3; axis++)
            {
                if (isInside != (At(values, from + along) >= level))
                {
                    int3 u = along.zxy, v = along.yzx;
                    Vertex a = InCell(values, level, from, origin, spacing);
                    Vertex b = InCell(values, level, from - u, origin, spacing);
                    Vertex c = InCell(values, level, from - u - v, origin, spacing);
                    Vertex d = InCell(values, level, from - v, origin, spacing);
                    Draw.Triangle(a.position, b.position, c.position, a.normal, b.normal, c.normal, color);
                    Draw.Triangle(a.position, c.position, d.position, a.normal, c.normal, d.normal, color);
                }
                along = along.zxy;
            }
        }
    }

    // Past its faces the grid goes on unchanged, so that the surface reaches them and does not close there.
    static float At(float[,,] values, int3 point)
    {
        int3 inside = clamp(point, int3(0), Last(values));
        return values[inside.x, inside.y, inside.z];
    }

    static Vertex InCell(float[,,] values, float level, int3 cell, float3 origin, float3 spacing)
    {
        float3 sum = float3(0), gradient = float3(0);
        float crossings = 0;
        int3 along = int3(1, 0, 0);
        for (int axis = 0; axis < 3; axis++)
        {
            for (int edge = 0; edge < 4; edge++)
            {
                int3 from = cell + along.zxy * (edge % 2) + along.yzx * (edge / 2);
                float start = At(values, from), end = At(values, from + along);
                gradient += (float3)along * (end - start);
                if ((start >= level) != (end >= level))
                {
                    sum += (float3)from + (float3)along * ((level - start) / (end - start));
                    crossings++;
                }
            }
            along = along.zxy;
        }
        float3 point = clamp(sum / crossings, float3(0), (float3)Last(values));
        // The gradient over the spacing, without a division that a flat box would make by zero.
        return new Vertex { position = origin + point * spacing, normal = gradient * spacing.yzx * spacing.zxy };
    }
}
