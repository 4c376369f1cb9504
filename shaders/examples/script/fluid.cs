// Fluid
// Topic: Simulation
// A lattice Boltzmann solver, with four flows behind one interface. The picture shows how fast the fluid spins:
// drag across it to stir.

// Places run from 0 to 1 across a square whose opposite sides are joined. Speeds are fractions of the fastest.
interface IFlow
{
    bool IsWall(float2 at) => false;

    // Of a wall, always; of the fluid, at the start.
    float2 Velocity(float2 at);
}

// A jet whose two edges, slightly bent, roll up into vortices.
class Jet(int waves) : IFlow
{
    public float2 Velocity(float2 at) =>
        float2(tanh(30 * (0.15f - abs(at.y - 0.5f))), 0.1f * sin(MathF.Tau * waves * at.x));
}

// Taylor and Green's vortices, which keep their shape as they drift and fade.
class Vortices(float drift) : IFlow
{
    public float2 Velocity(float2 at)
    {
        float2 angle = MathF.Tau * at;
        return float2(drift + 0.5f * sin(angle.x) * cos(angle.y), -0.5f * cos(angle.x) * sin(angle.y));
    }
}

// Still fluid under a lid that slides, with side walls or without.
class Lid(float thickness, bool hasSides) : IFlow
{
    bool IsEdge(float place) => place < thickness || place > 1 - thickness;
    public bool IsWall(float2 at) => IsEdge(at.y) || (hasSides && IsEdge(at.x));
    public float2 Velocity(float2 at) => float2(at.y < thickness ? 1 : 0, 0);
}

// Each cell holds nine shares of fluid: one at rest, and one moving to each neighbour.
class Lattice
{
    // In cells a step. It must stay well below the lattice's speed of sound, 0.58.
    public const float TopSpeed = 0.1f;

    static readonly int2[] Directions =
        { new(0, 0), new(1, 0), new(0, 1), new(-1, 0), new(0, -1), new(1, 1), new(-1, 1), new(-1, -1), new(1, -1) };
    static readonly int[] Opposite = { 0, 3, 4, 1, 2, 7, 8, 5, 6 };
    static readonly float[] Weights = { 4f / 9, 1f / 9, 1f / 9, 1f / 9, 1f / 9, 1f / 36, 1f / 36, 1f / 36, 1f / 36 };

    readonly int side;
    readonly bool[,] isWall;
    readonly float2[,] velocity;
    float[,,] shares, nextShares;

    public Lattice(int side, IFlow flow)
    {
        this.side = side;
        isWall = new bool[side, side];
        velocity = new float2[side, side];
        shares = new float[9, side, side];
        nextShares = new float[9, side, side];
        Dispatch(Fill, int2(side), flow);
    }

    int2 Wrap(int2 cell) => (cell + side) % side;

    public float2 Velocity(int2 cell) => velocity[Wrap(cell).y, Wrap(cell).x] / TopSpeed;

    static float Equilibrium(int k, float density, float2 speed)
    {
        float along = dot((float2)Directions[k], speed);
        return Weights[k] * density * (1 + 3 * along + 4.5f * along * along - 1.5f * dot(speed, speed));
    }

    [Kernel]
    void Fill(int2 cell, IFlow flow)
    {
        float2 at = ((float2)cell + 0.5f) / side;
        float2 speed = TopSpeed * flow.Velocity(at);
        isWall[cell.y, cell.x] = flow.IsWall(at);
        velocity[cell.y, cell.x] = speed;
        for (int k = 0; k < 9; k++) shares[k, cell.y, cell.x] = Equilibrium(k, 1, speed);
    }

    // What comes from a wall is what went towards it, bounced back and dragged along.
    float Arriving(int k, int2 cell)
    {
        int2 from = Wrap(cell - Directions[k]);
        if (!isWall[from.y, from.x]) return shares[k, from.y, from.x];
        return shares[Opposite[k], cell.y, cell.x] + 6 * Weights[k] * dot((float2)Directions[k], velocity[from.y, from.x]);
    }

    [Kernel]
    void StreamAndCollide(int2 cell, float relaxation)
    {
        if (isWall[cell.y, cell.x]) return;

        Span<float> arriving = stackalloc float[9];
        float density = 0;
        float2 momentum = 0;
        for (int k = 0; k < 9; k++)
        {
            arriving[k] = Arriving(k, cell);
            density += arriving[k];
            momentum += arriving[k] * (float2)Directions[k];
        }

        float2 speed = momentum / density;
        if (Mouse.Down && distance((float2)cell, Mouse.Position) < 4)
            speed = lerp(speed, TopSpeed * clamp(Mouse.Delta, -1, 1), 0.1f);

        velocity[cell.y, cell.x] = speed;
        for (int k = 0; k < 9; k++)
            nextShares[k, cell.y, cell.x] = lerp(arriving[k], Equilibrium(k, density, speed), relaxation);
    }

    public void Step(float reynolds)
    {
        float viscosity = TopSpeed * side / reynolds;
        Dispatch(StreamAndCollide, int2(side), 1 / (3 * viscosity + 0.5f));
        (shares, nextShares) = (nextShares, shares);
    }
}

public class Fluid : Script
{
    public enum Kind { Jet, Vortices, Cavity, Channel }

    [Label("Flow"), OnChange(Start)] public Kind kind = Kind.Jet;
    [Label("Cells a side"), Range(16, 512), Pow2, OnChange(Start)] public int side = 64;
    [Label("Reynolds number"), Tooltip("If the picture breaks up, take more cells"), Range(10, 3000), Log]
    public float reynolds = 1000;
    [Label("Steps a frame"), Range(1, 100)] public int steps = 6;
    [Label("Time"), Tooltip("In crossings of the square at the top speed"), Format("N2"), ReadOnly] public float elapsed;

    [Label("Vorticity"), Heatmap, Range(-20, 20)] float[,] vorticity;
    [Label("Speed to the right"), Plot("down the middle")] float2[] profile;
    Lattice lattice;

    [Kernel]
    void Measure(int2 cell)
    {
        float2 across = lattice.Velocity(cell + int2(1, 0)) - lattice.Velocity(cell - int2(1, 0));
        float2 down = lattice.Velocity(cell + int2(0, 1)) - lattice.Velocity(cell - int2(0, 1));
        vorticity[cell.y, cell.x] = (across.y - down.x) * side / 2;
        if (cell.x == side / 2) profile[cell.y] = float2((cell.y + 0.5f) / side, lattice.Velocity(cell).x);
    }

    [Label("Start again")] public void Restart() => Start();

    void Start()
    {
        IFlow flow = kind switch
        {
            Kind.Jet => new Jet(waves: 2),
            Kind.Vortices => new Vortices(drift: 0.5f),
            _ => new Lid(thickness: 1f / side, hasSides: kind == Kind.Cavity),
        };
        lattice = new Lattice(side, flow);
        vorticity = new float[side, side];
        profile = new float2[side];
        elapsed = 0;
        lattice.Step(reynolds);
        Show(1);
    }

    void Update()
    {
        for (int i = 0; i < steps; i++) lattice.Step(reynolds);
        Show(steps);
    }

    void Show(int stepsTaken)
    {
        elapsed += stepsTaken * Lattice.TopSpeed / side;
        Dispatch(Measure, int2(side));
    }
}
