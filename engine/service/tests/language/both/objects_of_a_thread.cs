// Objects, lambdas and iterators that one thread makes for itself.

interface IShape { float Area { get; } }
abstract class Polygon : IShape { public abstract float Area { get; } public virtual int Corners() => 3; }
class Square(float side) : Polygon { public override float Area => side * side; public override int Corners() => base.Corners() + 1; }
class Wedge(float width) : Polygon { public override float Area => width / 2; }
struct Dot : IShape { public float Area => 0; }
class Row(int length) { public float[] Cells = new float[2 * length]; }
class Link { public int Value; public Link Next; }
record Options(int Size = 4) { public int Depth { get; init; } = 2; }
struct Tens { public int N; public static Tens operator ++(Tens old) => new() { N = old.N + 10 }; }

static IEnumerable<int> Odd(int below) { for (int n = 1; n < below; n += 2) yield return n; }
static int Twice(Func<int, int> step, int start) => step(step(start));
static int Triangle(int depth) => depth == 0 ? 0 : depth + Triangle(depth - 1);

void Check(int one)
{
    IShape shape = one > 0 ? new Square(3) : new Wedge(3);
    Assert(shape.Area == 9 && shape is Polygon { Area: > 8 } polygon && polygon.Corners() == 4 && shape is not Wedge);
    shape = new Dot();
    Assert(shape.Area == 0 && shape as Polygon == null);

    var row = new Row(2);
    var alias = row;
    alias.Cells[3] = 7;
    Assert(row.Cells.Length == 4 && row.Cells[3] == 7 && row == alias && row != new Row(2));

    // Each round's object outlives it, beside the next one's.
    Link last = null;
    int sum = 0;
    for (int i = 1; i <= 4; i++)
    {
        var link = new Link { Value = i * one };
        sum += last?.Value * 10 + link.Value ?? 0;
        last = link;
    }
    Assert(sum == 12 + 23 + 34);

    int calls = 0;
    Assert(Twice(n => { calls++; return n * 3; }, one) == 9 && calls == 2);
    Assert(Odd(8 * one).Where(n => n != 3).Select(n => n * n).Sum() == 75 && Odd(4).FirstOrDefault(n => n > one) == 3);
    Assert(Triangle(10) == 55);

    int? none = null, some = one;
    bool? unknown = null;
    Assert((none ?? 5) == 5 && (some + 1).Value == 2 && some + none == null && (unknown & false) == false && (unknown | false) == null);

    Span<int> all = stackalloc int[] { 4, 3, 2, 1 };
    foreach (ref int item in all[1..3]) item *= 10;
    all[^1..].Clear();
    Assert(all[0] == 4 && all[1] == 30 && all[2] == 20 && all[3] == 0);

    float[] sorted = { 2, float.NaN, -one, 0.5f };
    Array.Sort(sorted);
    Array.Copy(sorted, 1, sorted, 2, 2);
    Assert(float.IsNaN(sorted[0]) && sorted[1] == -1 && sorted[2] == -1 && sorted[3] == 0.5f);

    var stack = new Stack<int>();
    stack.Push(one);
    stack.Push(2);
    Assert(stack.Pop() == 2 && stack.Pop() == 1 && stack.Count == 0);

    var tens = new Tens();
    tens++;
    var (first, (second, third)) = (one, (tens.N, new Options()));
    Assert(first == 1 && second == 10 && third.Size == 4 && third.Depth == 2);
}
