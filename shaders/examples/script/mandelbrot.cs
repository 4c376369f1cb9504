// Mandelbrot explorer
// Topic: Pictures
// Drag to move and turn the wheel to zoom; click a pixel to debug the thread that coloured it.

public class Mandelbrot : Script
{
    public enum Palette { Dusk, Ice, Ember }

    [Label("Centre"), OnChange(Paint)] public float2 centre = float2(-0.65f, 0);
    [Label("Zoom"), Range(0.5f, 50000), Log, Format("#,##0.##"), OnChange(Paint)]
    public float zoom = 1;
    [Label("Iterations"), Range(16, 2048), Pow2, OnChange(Paint)]
    [Tooltip("How long a point is followed before it counts as inside")]
    public int iterations = 128;
    [Label("Palette"), Key("P"), OnChange(Paint)] public Palette palette = Palette.Dusk;

    [Label("Mandelbrot set")] Image picture = new Image(640, 480);

    float PixelSize => 2.5f / (zoom * picture.Height);

    // From the middle of the picture, with y up.
    float2 Offset(float2 pixel) => (pixel - (float2)picture.Size / 2) * float2(1, -1);

    float3 Colour(float t)
    {
        float3 phase = palette switch
        {
            Palette.Ice => float3(-0.08f, 0, 0.06f),
            Palette.Ember => float3(0.14f, 0, -0.12f),
            _ => float3(-0.06f, 0.04f, 0.16f),
        };
        float3 wave = 0.5f - 0.5f * cos(6.2832f * (t + phase));
        return wave * saturate(t * 3.5f);
    }

    [Kernel(8, 8)]
    void Escape(uint2 pixel)
    {
        float2 c = centre + Offset((float2)pixel) * PixelSize;
        float2 z = float2(0, 0);
        int n = 0;
        while (n < iterations && dot(z, z) < 256)
        {
            z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
            n++;
        }
        float3 colour = float3(0.02f, 0.02f, 0.05f);
        if (n < iterations)
        {
            // How far z overshot turns whole steps into a smooth count.
            float steps = n + 4 - log2(log2(dot(z, z)));
            colour = Colour(sqrt(max(steps, 0)) * 0.16f - 0.16f);
        }
        picture[pixel] = float4(colour, 1);
    }

    void Paint() => Dispatch(Escape, picture.Size);

    void Start() => Paint();

    void Update()
    {
        bool isDragged = Mouse.Down && dot(Mouse.Delta, Mouse.Delta) > 0;
        if (!isDragged && Mouse.Wheel == 0) return;
        if (isDragged) centre -= Mouse.Delta * float2(1, -1) * PixelSize;
        // The point under the pointer stays where it is.
        float2 anchor = centre + Offset(Mouse.Position) * PixelSize;
        zoom = clamp(zoom * pow(1.3f, Mouse.Wheel), 0.5f, 50000);
        centre = anchor - Offset(Mouse.Position) * PixelSize;
        Paint();
    }

    void Visit(float x, float y, float scale, int depth)
    {
        centre = float2(x, y);
        zoom = scale;
        iterations = depth;
        Paint();
    }

    [Label("Whole set"), Key("H")] public void Home() => Visit(-0.65f, 0, 1, 128);
    [Label("Seahorse valley")] public void Seahorses() => Visit(-0.7453f, 0.1127f, 220, 512);
    [Label("Spirals")] public void Spirals() => Visit(-0.76157f, -0.08476f, 900, 512);
}
