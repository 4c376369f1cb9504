struct Complex
{
    public float re, im;
    public static readonly Complex I = new(0, 1);

    public Complex(float re, float im = 0) { this.re = re; this.im = im; }
    public Complex(float2 parts) : this(parts.x, parts.y) { }
    public float Norm => re * re + im * im;
    public float Real { get { return re; } set { re = value; } }
    public float this[int part] { get => part == 0 ? re : im; set { if (part == 0) re = value; else im = value; } }
    public void Conjugate() => im = -im;
    public Complex Conjugated() { var copy = this; copy.Conjugate(); return copy; }

    public static Complex operator +(Complex a, Complex b) => new(a.re + b.re, a.im + b.im);
    public static Complex operator -(Complex a) => new(-a.re, -a.im);
    public static Complex operator *(Complex a, Complex b) => new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    public static bool operator ==(Complex a, Complex b) => a.re == b.re && a.im == b.im;
    public static bool operator !=(Complex a, Complex b) => !(a == b);
    public static implicit operator Complex(float re) => new Complex(re);
    public static explicit operator float(Complex z) => z.re;
}

struct Counter
{
    public int Count { get; private set; }
    public bool used;
    public Complex last;
    public int Next() { used = true; return ++Count; }
}

record struct Cell(int X, int Y) { public int Area => X * Y; }
struct Empty { }
struct Pair<T> { public T first, second; public T Sum() => first + second; }
static class Tools { public const int Ten = 10; public static int Cube(int x) => x * x * x; }
class Helper { public int offset = 4; public int Shift(int x) => x + offset; }

Counter[] counters = new Counter[2];
Counter single;
Helper helper = new() { offset = 5 };
int Level { get => level; set => level = clamp(value, 0, 9); }
int level;

static float Kind(float x) => 1;
static float Kind(int x) => 2;
static float Kind(uint x) => 3;
static float Kind(float2 x) => 4;
static float NormOf(in Complex z) => z.Norm;
static void Advance(ref Counter counter) => counter.Next();

void Check(int one)
{
    var z = new Complex(one, 2);
    z *= Complex.I;
    z += 1;
    Assert(z == new Complex(-1, 1) && -z != z && (float)z == -1 && NormOf(z) == 2 && NormOf(z * z) == 4);
    z.Real += 4;
    z[1] *= 4;
    Assert(z.Norm == 25 && z.Conjugated().im == -4 && z.im == 4 && new Complex(float2(1, 2))[1] == 2 && z.Real++ == 3);

    Assert(counters[one].Next() + counters[one].Next() == 3 && counters[1].used && !counters[0].used);
    Advance(ref counters[0]);
    Advance(ref single);
    counters[0].last = z;
    counters[0].last.Conjugate();
    var copy = counters[0];
    copy.Next();
    Assert(counters[0].Count == 1 && copy.Count == 2 && single.Count == 1 && counters[0].last.im == -4 && new Counter().Next() == 1);
    Assert(counters[0].last.Norm == 32 && NormOf(counters[0].last) == 32 && new Counter { last = 2, used = true }.last.re == 2);

    var cell = new Cell(2, 3 * one);
    var (x, y) = cell with { X = 4 };
    Assert(cell.Area == 6 && x * y == 12 && cell == new Cell(2, 3) && cell != default);
    Empty nothing = default;
    Assert(new Pair<float2> { first = 1, second = float2(one, 2) }.Sum().y == 3);

    Level = 20;
    Level -= one;
    Assert(Level == 8 && (Level = 30) == 30 && Level == 9);
    Assert(Kind(1f) == 1 && Kind(one) == 2 && Kind(1u) == 3 && Kind(0.5) == 1 && Kind(int2(1, 1)) == 4);
    Assert(Tools.Cube(Tools.Ten) == 1000 && helper.Shift(one) == 6);
}
