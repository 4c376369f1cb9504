// Heat diffusion
// Topic: Simulation
// A metal plate over two heaters, in real units. Type "8 in" or "400 °F" into a box,
// and press on the plate to heat it.

public class Plate : Script
{
    public enum Metal { Copper, Aluminium, Steel, Other }

    const int Cells = 96;

    [Group("Plate"), Label("Metal")] public Metal metal = Metal.Copper;
    [Group("Plate"), Label("Diffusivity"), Unit("mm²/s"), Range(1, 200), Log, ShowIf(metal == Metal.Other)]
    public float diffusivity = 50;
    [Group("Plate"), Label("Side"), Unit("mm"), Range(50, 500)] public float side = 200;
    [Group("Temperatures"), Label("Heaters"), Unit("°C"), Range(20, 300)] public float heaters = 280;
    [Group("Temperatures"), Label("Edges"), Unit("°C"), Range(20, 300)] public float edges = 20;
    [Group("Readings"), Label("Time"), Unit("s"), Format("N1"), ReadOnly] public float elapsed;
    [Group("Readings"), Label("Centre"), Unit("°C"), Format("N1"), ReadOnly] public float centre;

    [Label("Plate"), Heatmap(Cells), Unit("°C"), Range(20, 300)] float[] temperature;
    [Label("Middle row"), Plot("along the plate (%)"), Unit("°C")] float2[] profile;
    float[] next;

    float Diffusivity => metal switch
    {
        Metal.Copper => 111,
        Metal.Aluminium => 97,
        Metal.Steel => 12,
        _ => diffusivity,
    };

    bool IsHeated(float2 at) =>
        distance(at, float2(0.3f, 0.36f) * Cells) < 0.09f * Cells
        || distance(at, float2(0.72f, 0.62f) * Cells) < 0.06f * Cells
        || (Mouse.Down && distance(at, Mouse.Position) < 4);

    // One explicit step of the heat equation. It is stable while `rate` is at most a quarter.
    [Kernel(8, 8)]
    void Conduct(uint2 cell, float[] from, float[] to, float rate)
    {
        uint i = cell.y * Cells + cell.x;
        if (cell.x == 0 || cell.y == 0 || cell.x == Cells - 1 || cell.y == Cells - 1) to[i] = edges;
        else if (IsHeated((float2)cell)) to[i] = heaters;
        else to[i] = from[i] + rate * (from[i - 1] + from[i + 1] + from[i - Cells] + from[i + Cells] - 4 * from[i]);
    }

    [Kernel]
    void Measure(uint x)
    {
        float reading = temperature[Cells / 2 * Cells + x];
        profile[x] = float2(100.0f * x / (Cells - 1), reading);
        if (x == Cells / 2) centre = reading;
    }

    void Advance(float seconds)
    {
        float spacing = side / Cells;
        float longestStep = 0.24f * spacing * spacing / Diffusivity;
        int pairs = min((int)ceil(seconds / longestStep / 2), 200);
        float step = min(seconds / (2 * pairs), longestStep);
        for (int k = 0; k < pairs; k++)
        {
            Dispatch(Conduct, uint2(Cells, Cells), temperature, next, 0.24f * step / longestStep);
            Dispatch(Conduct, uint2(Cells, Cells), next, temperature, 0.24f * step / longestStep);
        }
        elapsed += 2 * pairs * step;
        Dispatch(Measure, Cells);
    }

    [Label("Cool it down")] public void Cool() => Start();

    void Start()
    {
        temperature = new float[Cells * Cells];
        next = new float[Cells * Cells];
        profile = new float2[Cells];
        for (int i = 0; i < temperature.Length; i++) temperature[i] = edges;
        elapsed = 0;
        Advance(1);
    }

    void Update() => Advance(max(DeltaTime, 0.001f) * 2);
}
