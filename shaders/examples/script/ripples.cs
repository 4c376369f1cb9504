// Ripples
// Topic: Pictures
// Waves from several sources cross in a pond, with one GPU thread for each pixel.

// Move a slider, or change the code and press Run. Debug steps every thread, forwards and back.
public class Ripples : Script
{
    const uint Size = 256;

    [Range(1, 9)] public int sources = 3;
    [Range(6, 60), Unit("mm")] public float wavelength = 14;
    [Range(0, 120), Unit("mm")] public float spread = 48;

    public Image pond;
    float[] height;

    [Kernel(8, 8)]
    void Ripple(uint2 id)
    {
        float2 here = float2(id.x, id.y) - Size / 2;
        float sum = 0;
        for (int k = 0; k < sources; k++)
        {
            float angle = 2 * MathF.PI * k / sources;
            float2 source = spread * float2(sin(angle), -cos(angle));
            sum += cos(2 * MathF.PI * distance(here, source) / wavelength);
        }
        float level = 0.5f + 0.5f * sum / sources;
        height[id.y * Size + id.x] = level;
        pond[id] = float4(level * level * level, 0.1f + 0.85f * level * level, 0.3f + 0.7f * level, 1);
    }

    void Start()
    {
        pond = new Image(Size, Size);
        height = new float[Size * Size];
        Dispatch(Ripple, uint2(Size, Size));
        Print($"{Size * Size:N0} threads, {sources} waves each");
    }
}
