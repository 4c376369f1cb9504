// n transforms of 4096 complex points. The naive version makes a launch for each radix-2 stage.
public class FftBench : Script
{
    const uint Points = 4096;
    public uint n;
    public float2[] signals, output;
    Fft library = new();

    public void Tuned()
    {
        output = new float2[n * Points];
        library.Forward(signals, output, Points);
    }

    [Kernel(256)] void Reorder(uint i) => output[i] = signals[i / Points * Points + (reversebits(i) >> 20)];

    [Kernel(256)]
    void Stage(uint i, uint half)
    {
        uint k = i & (half - 1), low = 2 * i - k;
        float angle = -MathF.PI * k / half, c = cos(angle), s = sin(angle);
        float2 a = output[low], b = output[low + half];
        float2 turned = float2(b.x * c - b.y * s, b.x * s + b.y * c);
        output[low] = a + turned;
        output[low + half] = a - turned;
    }

    public void Naive()
    {
        output = new float2[n * Points];
        Dispatch(Reorder, n * Points);
        for (uint half = 1; half < Points; half *= 2) Dispatch(Stage, n * Points / 2, half);
    }
}
