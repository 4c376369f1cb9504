/// Random numbers for CPU code and kernels. Each is a hash of the seed, the stream and a counter, so streams never
/// run into each other: give each thread its own. Not for cryptography.
public struct Rng
{
    uint seed, stream, counter;

    public Rng(uint seed, uint stream)
    {
        this.seed = seed;
        this.stream = stream;
        counter = 0;
    }

    /// Three rounds of multiplying each word into the next, with the high bits folded down between them.
    public uint NextUint()
    {
        uint3 v = uint3(seed, stream, counter) * 1664525u + 1013904223u;
        counter++;
        v = Stir(Stir(Stir(v)));
        return v.z;
    }

    static uint3 Stir(uint3 v)
    {
        v.x += v.y * v.z;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        return v ^ (v >> 16);
    }

    /// From 0 up to, but never, 1.
    public float Uniform() => (NextUint() >> 8) * (1f / 16777216);

    public float Uniform(float low, float high) => low + (high - low) * Uniform();

    /// With mean 0 and deviation 1, by the Box-Muller method.
    public float Gaussian()
    {
        float radius = sqrt(max(-2 * log(1 - Uniform()), 0f));
        return radius * cos(Angle());
    }

    /// On the sphere of radius 1. Each band of equal height has equal area.
    public float3 OnSphere()
    {
        float z = 2 * Uniform() - 1, angle = Angle(), ring = sqrt(1 - z * z);
        return float3(ring * cos(angle), ring * sin(angle), z);
    }

    /// Within the sphere of radius 1.
    public float3 InSphere()
    {
        float3 direction = OnSphere();
        return direction * pow(Uniform(), 1f / 3);
    }

    /// Between -π and π, where a GPU's sine is at its best.
    float Angle() => (Uniform() - 0.5f) * 6.2831853f;
}
