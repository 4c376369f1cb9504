// N-body galaxy
// Topic: Simulation
// Every body pulls on every other, and is drawn as a sphere straight from its array; drag to orbit.

public class Galaxy : Script
{
    public struct Body
    {
        [Format("F2")] public float3 position;
        [Format("F3")] public float mass;
        [Format("F2")] public float3 velocity;
    }

    const uint Tile = 64;

    [Label("Bodies"), Range(64, 16384), Pow2, OnChange(Start)] public uint count = 1024;
    [Label("Arms"), Range(1, 6), OnChange(Start)] public uint arms = 2;
    [Label("Speed"), Range(0, 4)] public float speed = 1;
    [Label("Softening"), Range(0.05f, 2), Log]
    [Tooltip("Keeps close encounters from flinging bodies away")]
    public float softening = 0.4f;
    [Label("Inner colour"), Color] public float3 inner = float3(1, 0.72f, 0.35f);
    [Label("Outer colour"), Color] public float3 outer = float3(0.35f, 0.6f, 1);
    [Label("Velocities"), Key("V")] public bool showVelocities = false;
    [Label("All bodies")] public Body[] bodies;

    [GroupShared(Tile)] float4[] tile;

    static float Random(uint seed)
    {
        seed = (seed ^ (seed >> 16)) * 0x7feb352du;
        seed = (seed ^ (seed >> 15)) * 0x846ca68bu;
        return ((seed ^ (seed >> 16)) >> 8) / 16777216.0f;
    }

    [Kernel]
    void Scatter(uint i)
    {
        float radius = 1.4f + 8.6f * Random(4 * i + 1);
        float angle = 6.2832f * (i % arms) / arms - radius * 0.55f;
        angle += 2.2f * Random(4 * i + 2) * Random(4 * i + 3);
        float3 outward = float3(cos(angle), 0, sin(angle));
        Body body = new Body();
        body.position = outward * radius + float3(0, (Random(4 * i + 4) - 0.5f) * 0.7f, 0);
        body.velocity = float3(-outward.z, 0, outward.x) * sqrt((10 + 0.2f * radius) / radius);
        body.mass = (0.5f + 5 * pow(Random(7 * i + 5), 4)) * 1.5f / count;
        if (i == 0) body = new Body { mass = 10 };
        bodies[i] = body;
    }

    // Each group loads the bodies a tile at a time, so that its threads share one read of each.
    [Kernel(Tile)]
    void Pull(uint i, float dt)
    {
        float3 here = bodies[i].position;
        float3 pull = float3(0, 0, 0);
        for (uint first = 0; first < count; first += Tile)
        {
            uint mine = first + Group.LocalIndex;
            tile[Group.LocalIndex] = float4(bodies[mine].position, bodies[mine].mass);
            Group.Sync();
            for (uint k = 0; k < Tile; k++)
            {
                float3 towards = tile[k].xyz - here;
                float nearness = rsqrt(dot(towards, towards) + softening * softening);
                pull += towards * (tile[k].w * nearness * nearness * nearness);
            }
            Group.Sync();
        }
        bodies[i].velocity += pull * dt;
    }

    [Kernel]
    void Drift(uint i, float dt) => bodies[i].position += bodies[i].velocity * dt;

    [Draw]
    void Show(uint i)
    {
        Body body = bodies[i];
        float3 colour = lerp(inner, outer, saturate(length(body.position) / 7 - 0.2f));
        Draw.Sphere(body.position, i == 0 ? 0.6f : 0.9f * pow(body.mass, 1 / 3.0f), colour);
        if (showVelocities) Draw.Arrow(body.position, body.position + body.velocity * 0.6f, colour);
    }

    [Label("Start again"), Key("R")] public void Again() => Start();

    void Start()
    {
        bodies = new Body[count];
        Dispatch(Scatter, count);
        Render(Show, count);
    }

    void Update()
    {
        float dt = min(DeltaTime, 1 / 30.0f) * speed;
        Dispatch(Pull, count, dt);
        Dispatch(Drift, count, dt);
        Render(Show, count);
    }
}
