enum Shape { Dot, Line, Square }
static readonly int[] Primes = { 2, 3, 5, 7 };
int[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };

static int Corners(Shape shape) => shape switch { Shape.Dot => 1, Shape.Line => 2, _ => 4 };
static int Band(float x) => x switch { < 0 => -1, >= 0 and < 1 => 0, var big when big > 100 => 2, _ => 1 };
static int Quadrant(int x, int y) => (x, y) switch { (0, 0) => 0, (> 0, > 0) => 1, (_, > 0) => 2, _ => 3 };
static bool TryHalve(int value, out int half) { half = value / 2; return value % 2 == 0; }
static (int quotient, int rest) Divide(int a, int b) => (a / b, a % b);
static void Swap<T>(ref T a, ref T b) { T old = a; a = b; b = old; }
static int Total(int[] items) { int sum = 0; foreach (var item in items) sum += item; return sum; }

static int FirstAbove(int least)
{
    for (int i = 0; ; i++)
        if (Primes[i] > least) return Primes[i];
}

void Check(int one)
{
    int sum = 0;
    for (int i = 0, j = 10; i < j; i++, j--)
    {
        if (i == one) continue;
        switch (i)
        {
            case 0: case 2: sum += 1; break;
            case 3: if (j > 0) break; sum += 1000; break;
            default: sum += 10; continue;
        }
        sum += 100;
    }
    Assert(sum == 312);
    do { sum -= 100; if (sum == 112) continue; } while (sum > 100);
    Assert(sum == 12);
    switch (sum) { case > 10 when one == 0: sum = 0; break; case 11 or 12: sum = 1; break; default: sum = 2; break; }
    Assert(sum == 1 && sum is 1 or 2 && sum is not > 5);

    Assert(Corners((Shape)one) == 2 && Band(-one) == -1 && Band(0.5f) == 0 && Band(500) == 2 && Band(one) == 1);
    Assert(Quadrant(0, 0) == 0 && Quadrant(one, one) == 1 && Quadrant(-one, one) == 2 && Quadrant(one, 0) == 3);
    Assert(TryHalve(8 * one, out var half) && half == 4 && !TryHalve(one, out _));
    var (quotient, rest) = Divide(7, 2 * one);
    Swap(ref quotient, ref rest);
    Assert(quotient == 1 && rest == 3 && Divide(9, 4).rest == 1 && Divide(9, 4) == (2, 1));

    Assert(Total(Primes) == 17 && FirstAbove(3) == 5 && Primes[^1] == 7);
    foreach (int cell in grid) sum = sum * 10 + cell;
    Assert(sum == 1123456 && grid[one, 2] == 6 && grid.GetLength(0) == 2 && grid.Length == 6);
    ref int corner = ref grid[0, one];
    corner *= 10;
    Assert(grid[0, 1] == 20);

    Span<int> squares = stackalloc int[4];
    int[] offsets = { -1, one };
    for (int i = 0; i < squares.Length; i++) squares[i] = i * i;
    Assert(Total(squares) == 14 && Total(offsets) == 0);

    int calls = 0, scale = 3;
    int Scaled(int value) { calls++; return Twice(value) * scale; }
    static int Twice(int value) => 2 * value;
    Assert(Scaled(one) + Scaled(2) == 18 && calls == 2);

    // Names that WGSL keeps for itself, and variables that share a built-in's name.
    float target = 1, filter = 2, loop = 3, let = 4, length = 5, min = 6, f32 = 7, @params = 8, __x = 9, größe = 10;
    Assert(target + filter + loop + let + min + f32 + @params + __x + größe + length(float2(0, length)) == 55 && min(min, 1) == 1);
}
