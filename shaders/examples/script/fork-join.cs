// Fork and join
// Topic: Streams
// Four streams each make one overtone, and a last kernel mixes them. The Queues tab
// shows why it has to wait.

public class ForkJoin : Script
{
    const int Voices = 4;
    const int Samples = 256;

    float[] voices = new float[Voices * Samples];
    [Plot] public float[] mix = new float[Samples];

    [Kernel(64)]
    void Sing(uint i, int voice)
    {
        float overtone = 2 * voice + 1;
        voices[voice * Samples + i] = sin(overtone * i * 6.2831853f / Samples) / overtone;
    }

    // Later voices take longer, so the mix waits for the last.
    [Kernel(64)]
    void Soften(uint i, int voice)
    {
        for (int turn = 0; turn < 50 * (voice + 1); turn++)
            voices[voice * Samples + i] *= 0.9998f;
    }

    [Kernel(64)]
    void Mix(uint i)
    {
        float sum = 0;
        for (int voice = 0; voice < Voices; voice++)
            sum += voices[voice * Samples + i];
        mix[i] = sum;
    }

    void Start()
    {
        for (int voice = 0; voice < Voices; voice++)
        {
            Stream(voice).Dispatch(Sing, Samples, voice);
            Stream(voice).Dispatch(Soften, Samples, voice);
            Stream(voice).Dispatch(Soften, Samples, voice);
        }
        // No event is needed: a true dependence always holds, whatever the streams.
        Stream(0).Dispatch(Mix, Samples);
        Print($"A quarter of the way in, the wave is at {mix[Samples / 4]:F2}");
    }
}
