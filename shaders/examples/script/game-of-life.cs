// Game of life
// Topic: Simulation
// Conway's cells, one thread each, leaving a glow where they die.
// Draw on the picture to add more.

public class Life : Script
{
    const int Width = 160, Height = 120;

    [Label("Density"), Range(0.05f, 0.95f), Format("P0"), OnChange(Start)] public float density = 0.3f;
    [Label("Seed"), OnChange(Start)] public uint seed = 1;
    [Label("Afterglow"), Range(0, 0.99f), Tooltip("How much of a dead cell's light lasts one generation")]
    public float afterglow = 0.9f;
    [Label("Alive"), Color] public float3 alive = float3(0.75f, 1, 0.85f);
    [Label("Fading"), Color] public float3 fading = float3(0.1f, 0.4f, 0.75f);
    [Label("Generation"), Format("N0"), ReadOnly] public uint generation;
    [Label("Population"), Format("N0"), ReadOnly] public uint population;

    // 1 is alive. Anything less is the glow of a dead cell.
    float[] cells = new float[Width * Height], next = new float[Width * Height];
    [Label("Cells")] Image picture = new Image(Width, Height);

    static float Random(uint x)
    {
        x = (x ^ (x >> 16)) * 0x7feb352du;
        x = (x ^ (x >> 15)) * 0x846ca68bu;
        return ((x ^ (x >> 16)) >> 8) / 16777216.0f;
    }

    // The edges wrap around.
    static int Index(int x, int y) => (y + Height) % Height * Width + (x + Width) % Width;

    [Kernel]
    void Sow(uint i, float share) => cells[i] = Random(i + seed * 40503) < share ? 1 : 0;

    [Kernel(8, 8)]
    void Breed(int2 cell)
    {
        int neighbours = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                if ((dx != 0 || dy != 0) && cells[Index(cell.x + dx, cell.y + dy)] == 1) neighbours++;

        int i = Index(cell.x, cell.y);
        bool lives = neighbours == 3 || (neighbours == 2 && cells[i] == 1);
        if (Mouse.Down && distance((float2)cell, Mouse.Position) < 3) lives = Random((uint)i + Frame * 977) < 0.5f;
        float state = lives ? 1 : cells[i] * afterglow;
        next[i] = state;
        if (lives) Interlocked.Increment(ref population);
        picture[cell] = float4(lives ? alive : lerp(float3(0.03f, 0.04f, 0.09f), fading, state), 1);
    }

    [Kernel(1)]
    void ResetCount(uint i) => population = 0;

    void Update()
    {
        Dispatch(ResetCount, 1);
        Dispatch(Breed, picture.Size);
        (cells, next) = (next, cells);
        generation++;
    }

    void Begin(float share)
    {
        Dispatch(Sow, cells.Length, share);
        generation = 0;
        Update();
    }

    void Start() => Begin(density);

    [Label("Sow again"), Key("R")] public void Again() => Begin(density);
    [Key("C")] public void Clear() => Begin(0);
}
