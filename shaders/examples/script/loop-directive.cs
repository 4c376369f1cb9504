// A loop moved by one line
// Topic: Basics
// An OpenACC directive moves an ordinary loop to the GPU, with a reduction. Delete the
// line and the answer is the same.

public class LoopDirective : Script
{
    [Range(16, 65536), Pow2, OnChange(Compute)] public int slices = 128;
    [ReadOnly, Format("0.0000")] public float pi;
    [Plot] public float[] height;

    void Start() => Compute();

    // The area of a half circle, as thin upright slices.
    void Compute()
    {
        height = new float[slices];
        float width = 2f / slices, area = 0;
        #pragma acc parallel loop reduction(+:area)
        for (int i = 0; i < slices; i++)
        {
            float x = (i + 0.5f) * width - 1;
            height[i] = sqrt(1 - x * x);
            area += height[i] * width;
        }
        pi = 2 * area;
        Assert(abs(pi - 3.14159f) < 0.02f);
    }
}
