// Finite elements
// Topic: Simulation
// The stress around a hole in a stretched plate. The CPU assembles triangles into a sparse matrix, and the GPU
// solves it by conjugate gradients. Widen the hole, and the stress at its tips grows.

record Material(float Modulus, float Poisson)
{
    // Plane stress. Both are (xx, yy, xy).
    public float3 Stress(float3 strain) => Modulus / (1 - Poisson * Poisson) * float3(
        strain.x + Poisson * strain.y,
        strain.y + Poisson * strain.x,
        (1 - Poisson) / 2 * strain.z);
}

// A triangle whose strain is the same all over.
class Element
{
    public readonly int3 Nodes;
    readonly float area;
    // Of each corner's shape function, as rows.
    readonly float3x2 gradients;

    public Element(int3 nodes, float2[] places)
    {
        Nodes = nodes;
        var (a, b, c) = (places[nodes.x], places[nodes.y], places[nodes.z]);
        area = determinant(float2x2(b - a, c - a)) / 2;
        gradients = float3x2(b.y - c.y, c.x - b.x, c.y - a.y, a.x - c.x, a.y - b.y, b.x - a.x) / (2 * area);
    }

    float3 Strain(int corner, float2 shift) => float3(gradients[corner] * shift, dot(gradients[corner].yx, shift));

    public float3 Strain(float2[] shifts) =>
        Strain(0, shifts[Nodes.x]) + Strain(1, shifts[Nodes.y]) + Strain(2, shifts[Nodes.z]);

    // Turns a shift of one corner into the force that it takes at another.
    public float2x2 Stiffness(int loaded, int shifted, Material material)
    {
        float3 ofX = material.Stress(Strain(shifted, float2(1, 0))), ofY = material.Stress(Strain(shifted, float2(0, 1)));
        float3 alongX = Strain(loaded, float2(1, 0)), alongY = Strain(loaded, float2(0, 1));
        return area * float2x2(dot(alongX, ofX), dot(alongX, ofY), dot(alongY, ofX), dot(alongY, ofY));
    }
}

// A quarter of the plate, in rings around the hole. The rest is its mirror image.
class QuarterPlate
{
    // In mean radii of the hole: far enough to stand for an endless plate.
    const float Reach = 30;

    public readonly int Spokes, Rings;
    public readonly float2[] Places;
    // 1 where a node may move along that axis, and 0 where symmetry holds it.
    public readonly float2[] Freedom;
    public readonly List<Element> Elements = new();

    public int Node(int ring, int spoke) => ring * Spokes + spoke;

    public QuarterPlate(int divisions, float aspect)
    {
        (Spokes, Rings) = (divisions + 1, 3 * divisions / 2 + 1);
        Places = new float2[Rings * Spokes];
        Freedom = new float2[Rings * Spokes];

        // Joukowski's map turns circles into ellipses, and crowds the nodes at the tips.
        float flattening = (aspect - 1) / (aspect + 1);
        for (int ring = 0; ring < Rings; ring++)
            for (int spoke = 0; spoke < Spokes; spoke++)
            {
                float radius = pow(Reach, pow(ring / (Rings - 1f), 1.5f)), angle = MathF.PI / 2 * spoke / divisions;
                float2 axes = radius + float2(1, -1) * flattening / radius;
                Places[Node(ring, spoke)] = axes * float2(cos(angle), sin(angle));
                Freedom[Node(ring, spoke)] = float2(spoke == divisions ? 0 : 1, spoke == 0 ? 0 : 1);
            }

        for (int ring = 0; ring < Rings - 1; ring++)
            for (int spoke = 0; spoke < divisions; spoke++)
            {
                int inner = Node(ring, spoke), outer = Node(ring + 1, spoke);
                Elements.Add(new Element(int3(inner, outer, outer + 1), Places));
                Elements.Add(new Element(int3(inner, outer + 1, inner + 1), Places));
            }
    }

    // The forces on the outer ring that pull the plate along y.
    public float2[] Loads(float tension)
    {
        var loads = new float2[Places.Length];
        for (int node = Node(Rings - 1, 0); node < Places.Length - 1; node++)
        {
            float force = tension * (Places[node].x - Places[node + 1].x);
            loads[node].y += force / 2;
            loads[node + 1].y += force / 2;
        }
        return loads;
    }
}

// The stiffness matrix, as each node's blocks for itself and its neighbours.
class Structure
{
    record struct Block(int Column, float2x2 Value);

    readonly Block[][] rows;
    // One over the diagonal. It is zero where a node is held, which keeps the node still.
    readonly float2[] compliance;
    readonly float2[] residual, direction, response;
    readonly float[] products;
    readonly Reduce<float> reduce = new();

    public Structure(QuarterPlate plate, Material material)
    {
        int count = plate.Places.Length;
        var sums = plate.Places.Select(_ => new Dictionary<int, float2x2>()).ToArray();
        foreach (Element element in plate.Elements)
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                {
                    var (row, column) = (sums[element.Nodes[i]], element.Nodes[j]);
                    row[column] = row.GetValueOrDefault(column) + element.Stiffness(i, j, material);
                }

        rows = sums.Select(row => row.Select(sum => new Block(sum.Key, sum.Value)).ToArray()).ToArray();
        compliance = sums.Select((row, node) => plate.Freedom[node] / float2(row[node]._m00, row[node]._m11)).ToArray();
        (residual, direction, response) = (new float2[count], new float2[count], new float2[count]);
        products = new float[count];
    }

    [Kernel]
    void Turn(int node, float kept) => direction[node] = compliance[node] * residual[node] + kept * direction[node];

    [Kernel]
    void Respond(int node)
    {
        float2 force = 0;
        foreach (Block block in rows[node]) force += mul(block.Value, direction[block.Column]);
        response[node] = force;
        products[node] = dot(direction[node], force);
    }

    [Kernel]
    void Move(int node, float2[] shifts, float step)
    {
        shifts[node] += step * direction[node];
        residual[node] -= step * response[node];
        products[node] = dot(residual[node], compliance[node] * residual[node]);
    }

    // Conjugate gradients, scaled by the diagonal.
    public float2[] Solve(float2[] loads)
    {
        int count = loads.Length;
        var shifts = new float2[count];
        loads.CopyTo(residual, 0);
        Dispatch(Move, count, shifts, 0f);
        float error = reduce.Sum(products), goal = 1e-11f * error, kept = 0;

        int iterations = 0;
        for (; error > goal && iterations < 2 * count; iterations++)
        {
            Dispatch(Turn, count, kept);
            Dispatch(Respond, count);
            Dispatch(Move, count, shifts, error / reduce.Sum(products));
            float left = reduce.Sum(products);
            (kept, error) = (left / error, left);
        }
        Print($"{2 * count} unknowns, {iterations} iterations");
        return shifts;
    }
}

public class PlateWithHole : Script
{
    [Label("Hole's width over height"), Range(0.3f, 4), Log] public float aspect = 1.5f;
    [Label("Tension"), Unit("MPa"), Range(10, 200)] public float tension = 100;
    [Label("Young's modulus"), Unit("GPa"), Range(10, 400)] public float modulus = 200;
    [Label("Poisson's ratio"), Range(0, 0.45f)] public float poisson = 0.3f;
    [Label("Divisions of a quarter"), Range(4, 64)] public int divisions = 16;
    [Label("Stress at the tips"), Unit("MPa"), Format("N0"), ReadOnly] public float peak;

    [Label("Stress along the pull"), Unit("MPa"), Plot("from the centre, past the tip (radii)")] float2[] profile;

    QuarterPlate plate;
    // At each node, the mean of its elements' stresses.
    float3[] stresses;
    float2[] shifts;

    static float VonMises(float3 stress) =>
        sqrt(stress.x * stress.x - stress.x * stress.y + stress.y * stress.y + 3 * stress.z * stress.z);

    float4 Colour(int node)
    {
        float level = VonMises(stresses[node]) / tension;
        float3 calm = lerp(float3(0.1f, 0.2f, 0.8f), float3(0.3f, 0.8f, 0.75f), saturate(level));
        float3 strained = lerp(calm, float3(1, 0.9f, 0.2f), saturate(2 * (level - 1)));
        return float4(lerp(strained, float3(1, 0.1f, 0.1f), saturate(level - 1.5f)), 1);
    }

    // Shifts are drawn 100 times their size.
    float3 Corner(int node, float2 mirror) => float3(mirror * (plate.Places[node] + 100 * shifts[node]), 0);

    [Draw]
    void Show(int index)
    {
        int3 nodes = plate.Elements[index / 4].Nodes;
        float2 mirror = float2(index % 2 == 0 ? 1 : -1, index % 4 < 2 ? 1 : -1);
        Draw.Triangle(Corner(nodes.x, mirror), Corner(nodes.y, mirror), Corner(nodes.z, mirror),
            Colour(nodes.x), Colour(nodes.y), Colour(nodes.z));
    }

    void Start()
    {
        var material = new Material(1000 * modulus, poisson);
        plate = new QuarterPlate(divisions, aspect);
        shifts = new Structure(plate, material).Solve(plate.Loads(tension));

        stresses = new float3[shifts.Length];
        var touching = new int[shifts.Length];
        foreach (Element element in plate.Elements)
            for (int corner = 0; corner < 3; corner++)
            {
                int node = element.Nodes[corner];
                stresses[node] += (material.Stress(element.Strain(shifts)) - stresses[node]) / ++touching[node];
            }

        // A mean would blunt the peak. The hole's edge is free, so there the stress follows from the stretch alone.
        float2 edge = plate.Places[1] - plate.Places[0];
        peak = material.Modulus * dot(shifts[1] - shifts[0], edge) / lengthsq(edge);
        stresses[0] = float3(0, peak, 0);

        profile = Enumerable.Range(0, plate.Rings)
            .Select(ring => plate.Node(ring, 0))
            .Select(node => float2(plate.Places[node].x, stresses[node].y))
            .TakeWhile(point => point.x < 6)
            .ToArray();

        Camera.Position = float3(0, 0, 10);
        // Only the inner half of the rings, which come first, in each of the four quarters.
        Render(Show, 4 * (plate.Rings / 2) * (2 * divisions));
    }
}
