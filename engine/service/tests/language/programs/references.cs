// Kernels on the CPU's objects, lists and jagged arrays.

abstract class Field { public abstract float At(float x); }
class Ramp(float slope) : Field { public override float At(float x) => slope * x; }
class Total(params Field[] parts) : Field { public override float At(float x) { float sum = 0; foreach (var part in parts) sum += part.At(x); return sum; } }
class Body { public float Position, Speed; public Body Leader; public string Name; }
class Meter(References owner) { public int Read() => owner.counts.Sum(); }

class Grid(int size)
{
    public float[] Cells = new float[size];
    float[] next = new float[size];
    [GroupShared(2, 4)] float[,] tile;

    [Kernel(8)]
    void Turn(int i)
    {
        tile[i / 4, i % 4] = Cells[i];
        Group.Sync();
        next[i] = tile[1 - i / 4, i % 4] + tile.GetLength(1);
    }

    public void Step() { Dispatch(Turn, size); (Cells, next) = (next, Cells); }
    public void Map(Func<float, float> change) => Parallel.For(0, size, i => Cells[i] = change(Cells[i]));
}

class References : Script
{
    public int[] counts = new int[3];
    int[][] rows = { new int[1], new int[3], new int[0] };
    List<Body> bodies = new();
    Field field = new Total(new Ramp(1), new Total(new Ramp(10), new Ramp(100)));
    Dictionary<int, int> table = new() { [1] = 5 };
    byte[] bytes = new byte[7];
    half[] halves = new half[3];
    short[][] shorts = { new short[3], new short[2] };
    double total;
    long highest;

    [Kernel] void Number(int i) { for (int j = 0; j < rows[i].Length; j++) rows[i][j] += 10 * i + j; }
    [Kernel] void Negate(int i, int[] row) => row[i] = -row[i];
    [Kernel] void Move(int i) { var body = bodies[i]; body.Position += body.Leader?.Speed ?? body.Speed; }
    [Kernel] void Reverse(int i) => (bodies[0], bodies[^1]) = (bodies[^1], bodies[0]);
    [Kernel] void Sample(int i) => counts[i] = (int)field.At(i) + (table.TryGetValue(i, out int extra) ? extra : 0);
    [Kernel] void Choose(int i, int[] even, int[] odd) => (i % 2 == 0 ? even : odd)[i / 2] = i;
    [Kernel] void Sum(int i) { Interlocked.Add(ref total, 1 + i * Math.Pow(2.0, -40)); Interlocked.Max(ref highest, 1L << 40 + i); }

    // It names `double`, so as in C# the literal makes this a product of doubles.
    [Kernel] void Tenth(int i, float x) { double product = x * 0.1; Print(product); }

    static void Bump(ref byte value) => value += 2;

    [Kernel]
    void Pack(int i)
    {
        bytes[i] += (byte)(250 + i);
        Bump(ref bytes[i]);
        if (i < 3) halves[i] = 1 + 0.1f * i;
        if (i < 2) shorts[1][i] -= (short)(20000 * (i + 1));
        if (i == 0) Print($"{(char)('a' + i)} {total} {highest}");
    }

    static string Text<T>(IEnumerable<T> items) => string.Join(",", items);

    void Start()
    {
        // An array goes from the pool to a binding of its own and back, and the pool grows.
        Dispatch(Number, 3);
        Dispatch(Negate, 3, rows[1]);
        rows[1][0] = 1;
        rows[2] = new int[2];
        Dispatch(Number, 3);
        Print(Text(rows.Select(Text))); // 0,11,0,0,20,21

        bodies.AddRange("abc".Select((name, i) => new Body { Name = $"{name}", Speed = i + 1 }));
        bodies[0].Leader = bodies[2];
        Dispatch(Move, bodies.Count);
        Dispatch(Reverse, 1);
        bodies.Add(new Body { Name = "d", Speed = 4 });
        Dispatch(Move, bodies.Count);
        Print(Text(bodies.Select(body => body.Name + body.Position))); // c6,b4,a6,d4

        Dispatch(Sample, 3);
        Print(Text(counts), new Meter(this).Read()); // 0,116,222 338
        int[] even = new int[2], odd = new int[2];
        Dispatch(Choose, 4, even, odd);
        Print(Text(even), Text(odd)); // 0,2 1,3

        var grid = new Grid(8);
        grid.Cells[0] = 5;
        grid.Step();
        float factor = 2;
        grid.Map(x => x * factor);
        grid.Map(MathF.Abs);
        Print(Text(grid.Cells)); // 8,8,8,8,18,8,8,8

        Dispatch(Tenth, 1, 3f); // 0.30000000000000004
        Dispatch(Sum, 4);
        bytes[1] = 9;
        Dispatch(Pack, 7); // a 4.000000000005457 8796093022208
        bytes[6] = 42;
        Print(Text(bytes), Text(halves), Text(shorts[1])); // 252,6,254,255,0,1,42 1,1.1,1.2 -20000,25536
    }
}
