/// Fills arrays with random numbers on the device. The same seed and the same calls give the same numbers.
public class RandomNumbers : Library
{
    public uint seed = 1;

    uint fills;

    /// The generator of one element of the present fill.
    protected virtual Rng Generator(uint i) => new Rng(seed + fills * 0x9e3779b9, i);

    [Kernel(256)] void FillUniform(uint i, float[] into) { Rng rng = Generator(i); into[i] = rng.Uniform(); }
    [Kernel(256)] void FillGaussian(uint i, float[] into) { Rng rng = Generator(i); into[i] = rng.Gaussian(); }
    [Kernel(256)] void FillInSphere(uint i, float3[] into) { Rng rng = Generator(i); into[i] = rng.InSphere(); }
    [Kernel(256)] void FillOnSphere(uint i, float3[] into) { Rng rng = Generator(i); into[i] = rng.OnSphere(); }

    /// From 0 up to, but never, 1.
    public void Uniform(float[] into) { Dispatch(FillUniform, into.Length, into); fills++; }

    /// With mean 0 and deviation 1.
    public void Gaussian(float[] into) { Dispatch(FillGaussian, into.Length, into); fills++; }

    /// Within the sphere of radius 1.
    public void InSphere(float3[] into) { Dispatch(FillInSphere, into.Length, into); fills++; }

    /// On the sphere of radius 1.
    public void OnSphere(float3[] into) { Dispatch(FillOnSphere, into.Length, into); fills++; }
}
