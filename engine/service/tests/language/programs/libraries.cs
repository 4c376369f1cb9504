abstract class Mapper : Library
{
    public float[] results;
    public int runs;
    // The script has a field of this name too.
    float[] values = { -1 };

    protected Mapper(int count) { results = new float[count]; }
    protected abstract float Map(uint i);
    protected virtual float Scale => 1;
    protected virtual float Finish(float x) => x + values.Length;

    [Kernel(32)] void Fill(uint i) => results[i] = Finish(Map(i) * Scale);
    public virtual void Run() { runs++; Dispatch(Fill, results.Length); }
}

class Twice : Library
{
    class Inner : Mapper
    {
        public Inner() : base(2) { }
        protected override float Map(uint i) => seed + i;
    }

    public float seed = 10;
    public Mapper inner = new Inner();
}

class Total<T> : Library
{
    public T sum;
    [Kernel] void Add(uint i, T[] items) => Interlocked.Add(ref sum, items[i]);
    public T Of(T[] items) { sum = 0; Dispatch(Add, items.Length, items); return sum; }
}

static class Extensions { public static float Squared(this float x) => x * x; }

public class Libraries : Script
{
    float[] values = { 1, 2, 3 };

    class Squares : Mapper
    {
        public Squares(int count) : base(count) { }
        protected override float Map(uint i) => values[i].Squared();
        protected override float Finish(float x) => base.Finish(x) + Offset();
    }

    class Scaled : Squares
    {
        public Scaled() : base(3) { }
        protected override float Scale => 10;
        public override void Run() { base.Run(); base.Run(); }
    }

    float Offset() => 100;

    Squares squares = new(2);
    Scaled scaled = new();
    Twice first = new(), second = new() { seed = 20 };
    Total<float> floats = new();
    Total<uint> counts = new();

    void Start()
    {
        squares.Run();
        scaled.Run();
        Print(string.Join(" ", squares.results), squares.runs, string.Join(" ", scaled.results), scaled.runs); // 102 105 1 111 141 191 2
        first.inner.Run();
        var inner = second.inner;
        inner.Run();
        Print(first.inner.results[1], second.inner.results[1]); // 12 22
        Print(floats.Of(values), floats.Of(scaled.results), counts.Of(new uint[] { 4, 5 })); // 6 443 9
    }
}
