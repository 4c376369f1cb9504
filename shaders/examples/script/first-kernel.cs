// A first kernel
// Topic: Basics
// One thread computes each point of a fading wave. Public fields become controls, and
// arrays move by themselves.

public class FirstKernel : Script
{
    [Range(1, 12), OnChange(Compute)] public float waves = 5;
    [Range(0, 8), OnChange(Compute)] public float damping = 2.5f;
    [Plot] public float[] height = new float[256];

    // This runs on the GPU, once for each i.
    [Kernel]
    void Sample(uint i)
    {
        float x = i / (float)height.Length;
        height[i] = exp(-damping * x) * sin(waves * x * 6.2831853f);
    }

    void Start() => Compute();

    // This runs on the CPU.
    void Compute()
    {
        Dispatch(Sample, height.Length);
        Print($"Point 10 is at {height[10]:F2}");
    }
}
