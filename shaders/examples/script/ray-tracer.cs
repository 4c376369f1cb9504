// Ray tracer
// Topic: Pictures
// Mirror spheres with soft shadows, sharpening frame by frame.
// Edit the table of spheres, or drag to walk around.

public class RayTracer : Script
{
    public struct Sphere
    {
        public float3 centre;
        [Range(0.05f, 3)] public float radius;
        [Color] public float3 colour;
        [Range(0, 1)] public float mirror;

        public Sphere(float3 centre, float radius, float3 colour, float mirror)
        {
            this.centre = centre;
            this.radius = radius;
            this.colour = colour;
            this.mirror = mirror;
        }
    }

    [Label("Sun"), Unit("°"), Range(5, 90), OnChange(Start)] public float elevation = 38;
    [Label("Softness"), Range(0, 0.5f), OnChange(Start)] public float softness = 0.15f;
    [Label("Bounces"), Range(1, 8), OnChange(Start)] public int bounces = 4;
    [Label("Samples"), ReadOnly] public uint samples;

    [Label("Spheres"), Table, OnChange(Start)]
    public Sphere[] spheres =
    {
        new Sphere(float3(0, 1, 0), 1, float3(0.92f, 0.92f, 0.95f), 0.9f),
        new Sphere(float3(-1.9f, 0.7f, 0.5f), 0.7f, float3(0.9f, 0.16f, 0.12f), 0.06f),
        new Sphere(float3(1.8f, 0.6f, 0.4f), 0.6f, float3(1, 0.72f, 0.25f), 0.7f),
        new Sphere(float3(0.7f, 0.35f, 1.7f), 0.35f, float3(0.1f, 0.35f, 0.9f), 0.06f),
        new Sphere(float3(-0.6f, 0.25f, 2), 0.25f, float3(0.15f, 0.7f, 0.35f), 0.06f),
    };

    const int Floor = -1, Sky = -2;

    [Label("View")] Image picture = new Image(560, 400);
    float3[] light = new float3[560 * 400];
    float2 orbit = float2(0.15f, 0.25f);

    static float Random(ref uint state)
    {
        state = state * 747796405u + 2891336453u;
        uint x = (state ^ (state >> 16)) * 0x7feb352du;
        return ((x ^ (x >> 15)) >> 8) / 16777216.0f;
    }

    // What a ray meets first: a sphere's index, the floor or the sky.
    int Trace(float3 origin, float3 ray, out float reach)
    {
        int hit = ray.y < 0 ? Floor : Sky;
        reach = ray.y < 0 ? -origin.y / ray.y : 1e6f;
        for (int k = 0; k < spheres.Length; k++)
        {
            float3 towards = spheres[k].centre - origin;
            float along = dot(towards, ray);
            float depth = spheres[k].radius * spheres[k].radius - dot(towards, towards) + along * along;
            float entry = along - sqrt(max(depth, 0));
            if (depth > 0 && entry > 0.001f && entry < reach)
            {
                hit = k;
                reach = entry;
            }
        }
        return hit;
    }

    static float3 SkyColour(float3 ray) =>
        lerp(float3(0.95f, 0.85f, 0.78f), float3(0.2f, 0.42f, 0.9f), sqrt(saturate(ray.y * 1.6f)));

    float3 Follow(float3 origin, float3 ray, float3 sun)
    {
        float3 total = float3(0, 0, 0), share = float3(1, 1, 1);
        for (int bounce = 0; bounce < bounces; bounce++)
        {
            int hit = Trace(origin, ray, out float reach);
            if (hit == Sky) return total + share * SkyColour(ray);
            origin += ray * reach;
            bool isDark = frac((floor(origin.x) + floor(origin.z)) / 2) > 0.25f;
            float3 normal = float3(0, 1, 0), colour = float3(0.72f, 0.7f, 0.68f) * (isDark ? 0.25f : 1);
            float mirror = 0.08f;
            if (hit != Floor)
            {
                normal = normalize(origin - spheres[hit].centre);
                colour = spheres[hit].colour;
                mirror = spheres[hit].mirror;
            }
            origin += normal * 0.002f;
            float sunlight = Trace(origin, sun, out float blocked) == Sky ? saturate(dot(normal, sun)) : 0;
            float3 lit = colour * (float3(1.1f, 1, 0.85f) * sunlight + float3(0.14f, 0.18f, 0.26f) * (1 + 0.4f * normal.y));
            float haze = 1 - exp(-reach * reach * 0.0007f);
            total += share * lerp(lit * (1 - mirror), SkyColour(ray), haze);
            share *= lerp(float3(1, 1, 1), colour, mirror) * mirror * (1 - haze);
            ray = reflect(ray, normal);
        }
        return total;
    }

    [Kernel(8, 8)]
    void Expose(uint2 pixel)
    {
        uint i = pixel.y * picture.Width + pixel.x;
        uint state = i * 9781 + samples * 6271 * 1009;
        float3 back = float3(sin(orbit.x) * cos(orbit.y), sin(orbit.y), cos(orbit.x) * cos(orbit.y));
        float3 right = normalize(cross(float3(0, 1, 0), back));
        float2 within = float2(Random(ref state), Random(ref state));
        float2 film = ((float2)pixel + within - (float2)picture.Size / 2) / picture.Height;
        float3 ray = normalize(right * film.x - cross(back, right) * film.y - back * 1.45f);
        float3 blur = float3(Random(ref state), Random(ref state), Random(ref state)) - 0.5f;
        float up = radians(elevation);
        float3 sun = normalize(float3(-0.8f * cos(up), sin(up), 0.6f * cos(up)) + blur * softness);

        light[i] = lerp(light[i], Follow(float3(0, 0.8f, 0) + back * 6.6f, ray, sun), 1.0f / samples);
        picture[pixel] = float4(sqrt(saturate(light[i])), 1);
    }

    void AddSample()
    {
        samples++;
        Dispatch(Expose, picture.Size);
    }

    void Start()
    {
        samples = 0;
        AddSample();
    }

    void Update()
    {
        if (Mouse.Down && dot(Mouse.Delta, Mouse.Delta) > 0)
        {
            orbit = float2(orbit.x - Mouse.Delta.x * 0.008f, clamp(orbit.y + Mouse.Delta.y * 0.008f, 0, 1.4f));
            samples = 0;
        }
        if (samples < 256) AddSample();
    }
}
