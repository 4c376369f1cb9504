// Structs, references, swizzles and matrices, wherever they are kept.
public class Places : Script
{
    enum Phase { Solid, Liquid = 5, Gas }
    struct Inner { public bool on; public float2 at; public Phase phase; }
    struct Body
    {
        public uint id;
        public float3 position;
        public bool alive;
        public Inner inner;
        public float2x2 turn;
        public bool3 flags;
        public void Move(float3 by) { position += by; alive = !alive; }
    }

    Body model;
    float3x3 frame = new float3x3(1, 2, 3, 4, 5, 6, 7, 8, 10);
    Body[] bodies = new Body[3];
    Body written;
    bool[] marks = new bool[3];
    float[,] grid = new float[3, 2];
    Image picture = new Image(3, 2);

    static void Swap(ref float a, ref float b) { float t = a; a = b; b = t; }
    static void Flip(ref bool b) => b = !b;
    static void Twice(ref float a, ref float b) { a += 1; b *= 2; }
    static void SwapEnds(ref Body b) => Swap(ref b.position.x, ref b.position.z);
    static int Total(Span<int> list) { int sum = 0; for (int i = 0; i < list.Length; i++) sum += list[i]++; return sum; }

    void Check(Body b)
    {
        Assert(b.id == 7 && b.alive && b.inner.on && b.inner.phase == Phase.Gas && b.inner.at.y == 4);
        Assert(all(b.position == float3(1, 2, 3)) && b.turn[1][0] == 3 && b.flags.y && !b.flags.z);
    }

    void All(uint i, Body given)
    {
        Check(model);
        Check(given);
        Body b = model;
        Swap(ref b.position.x, ref b.inner.at.y);
        Flip(ref b.inner.on);
        Flip(ref b.flags.z);
        Assert(b.position.x == 4 && b.inner.at.y == 1 && !b.inner.on && b.flags.z);
        float same = 1;
        Twice(ref same, ref same);
        Assert(same == 4);
        b.position.zx = b.position.xz;
        b.position.xy += float2(10, 20);
        Assert(all(b.position == float3(13, 22, 4)));

        bodies[i] = given;
        bodies[i].Move(float3(i, 0, 0));
        SwapEnds(ref bodies[i]);
        bodies[i].turn[i % 2].y = 9;
        Flip(ref marks[i]);
        Assert(bodies[i].position.z == 1 + i && !bodies[i].alive && bodies[i].turn[i % 2][1] == 9);

        Assert(all(mul(frame, float3(1, 0, 1)) == float3(4, 10, 17)) && all(mul(float3(1, 0, 1), frame) == float3(8, 10, 13)));
        Assert(mul(frame, transpose(frame))[0][1] == 32 && determinant(frame) == -3 && frame[i][0] == 1 + 3 * i);

        Span<int> list = stackalloc int[4];
        list[(int)i] = 5;
        Assert(Total(list) == 5 && Total(list) == 9);
        grid[i, 1] += i + grid.GetLength(0);
        picture[i, 1] += float4(i, picture.Width, picture.Height, 1);
        if (i == 1) written = b;
    }

    [Kernel] void OnDevice(uint i, Body given) => All(i, given);

    void Start()
    {
        model = new Body { id = 7, position = float3(1, 2, 3), alive = true, turn = new float2x2(1, 2, 3, 4), flags = bool3(false, true, false) };
        model.inner = new Inner { on = true, at = float2(3, 4), phase = Phase.Gas };
        Dispatch(OnDevice, 3, model);
        Assert(written.position.y == 22 && written.flags.z && marks[2] && bodies[2].position.z == 3);
        for (uint i = 0; i < 3; i++) All(i, model);
        Assert(!marks[2] && grid[2, 1] == 10 && grid[2, 0] == 0 && all(picture[2, 1] == float4(4, 6, 4, 2)));
    }
}
