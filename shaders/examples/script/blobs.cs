// Blobs in a box
// Topic: Pictures
// A field of two blobs as an isosurface in its own glow, with labels and a moving camera; the arrow keys push one blob.

public class Blobs : Script
{
    [Label("Cells a side"), Range(8, 96), OnChange(Start)] public int side = 20;
    [Label("Level"), Range(0.2f, 0.9f)] public float level = 0.55f;
    [Label("Surface"), Color] public float3 surface = float3(1, 0.55f, 0.25f);
    [Label("Glow"), Range(0, 12)] public float glow = 4;
    [Label("Circle the box"), Key("C")] public bool circles = true;

    float[,,] field;
    float3[] blobs = { float3(-0.3f, 0, 0), float3(0.35f, 0, 0.1f) };
    float angle = 0.5f;

    // The box reaches from -1 to 1.
    [Kernel]
    void Fill(uint3 cell)
    {
        float3 point = (float3)cell / (side - 1) * 2 - 1;
        float sum = 0;
        foreach (float3 blob in blobs) sum += exp(-7 * distancesq(point, blob));
        field[cell.x, cell.y, cell.z] = sum;
    }

    [Draw]
    void Stage(uint i)
    {
        Draw.WireBox(float3(0), 2, float3(0.5f, 0.55f, 0.7f));
        Draw.Box(float3(0, -1.06f, 0), float3(2.2f, 0.1f, 2.2f), float3(0.2f, 0.24f, 0.34f));
        Draw.Text(blobs[0] + float3(0, 0.5f, 0), $"{distance(blobs[0], blobs[1]):F2} apart");
    }

    void Show()
    {
        Dispatch(Fill, uint3(side));
        Render(Stage, 1);
        Draw.Isosurface(field, level, surface, float3(0), float3(2));
        Draw.Volume(field, 0, level, glow, float3(0), float3(2));
        Camera.Position = float3(4.6f * sin(angle), 1.7f, 4.6f * cos(angle));
        Camera.LookAt(float3(0, -0.15f, 0));
    }

    void Start()
    {
        field = new float[side, side, side];
        Show();
    }

    float Axis(Key less, Key more) => (Keyboard.IsDown(more) ? 1 : 0) - (Keyboard.IsDown(less) ? 1 : 0);

    void Update()
    {
        float3 right = float3(cos(angle), 0, -sin(angle));
        float3 push = right * Axis(Key.Left, Key.Right) + float3.up * Axis(Key.Down, Key.Up);
        blobs[0] = clamp(blobs[0] + push * DeltaTime, float3(-1), float3(1));
        blobs[1].y = 0.45f * sin(Time);
        if (circles) angle += 0.2f * DeltaTime;
        Show();
    }
}
