// Spectrum of a noisy signal
// Topic: Algorithms
// Two tones hide in noise; the library's FFT, with a window and a decibel scale compiled into it, finds them.
public class Spectrum : Script
{
    const uint Size = 2048;

    [Range(1, 1000), Unit("Hz"), OnChange(Start)] public float low = 120, high = 440;
    [Range(0, 5), OnChange(Start)] public float noise = 1;

    [ReadOnly, Plot("Hz"), Unit("dB")] public float[] level = new float[Size / 2];
    [ReadOnly, Plot] public float[] signal = new float[Size];

    float2[] points = new float2[Size];

    class Windowed : Fft
    {
        protected override float2 Input(uint index, float2 value) => value * (1 - cos(2 * MathF.PI * index / Size));

        protected override float2 Output(uint index, float2 value)
        {
            if (index < Size / 2) level[index] = 20 * log10(max(length(value) * 2 / Size, 1e-5f));
            return value;
        }
    }
    Windowed fft = new();

    float Tone(float hertz, uint i) => sin(2 * MathF.PI * (frac(hertz * i / Size) - 0.5f));

    // One second of signal.
    [Kernel]
    void Record(uint i)
    {
        var random = new Rng(7, i);
        signal[i] = Tone(low, i) + 0.5f * Tone(high, i) + noise * random.Gaussian();
        points[i] = float2(signal[i], 0);
    }

    void Start()
    {
        Dispatch(Record, Size);
        fft.Forward(points, Size);
    }
}
