/// Solves A x = b in `float` or `double`, where A is symmetric and positive definite. Each row is scaled by its diagonal
/// entry (Jacobi's preconditioner). For an A that is not stored, give it a lambda or override `Apply`.
public class ConjugateGradient<T> : Library
{
    /// The device decides when to stop, so the CPU has to ask only after so many iterations.
    const int Batch = 16;

    /// It stops once |b - A x| is at most this share of |b|.
    [HideInInspector] public T tolerance = 1e-6;
    [HideInInspector] public int maxIterations = 10000;

    /// Of the last solve.
    public int Iterations => iterations;
    /// |b - A x| / |b|, as the iteration kept track of it.
    public T Residual => residual;

    /// `image` is A times `direction`. `scales` are the reciprocals of the diagonal.
    T[] rest = new T[0], direction, image, scales;
    T wantedSquared, weightedBefore, turn, residual;
    int iterations;
    bool isDone;

    class Curvature : Reduce<T> { protected override T Item(uint i) => direction[i] * image[i]; }
    class Squared : Reduce<T> { protected override T Item(uint i) => rest[i] * rest[i]; }
    class Weighted : Reduce<T> { protected override T Item(uint i) => rest[i] * scales[i] * rest[i]; }
    Curvature curvature = new();
    Squared squared = new();
    Weighted weighted = new();

    /// Makes `into` A times `x`, by dispatching a kernel. It runs on the CPU.
    protected virtual void Apply(T[] x, T[] into) => Assert(false, "give `Solve` a matrix or a lambda, or override `Apply`");

    /// A's entry in row `i` and column `i`. It runs in a kernel.
    protected virtual T Diagonal(int i) => 1;

    static T ScaleFor(T diagonal)
    {
        if (diagonal == 0) return 1;
        return 1 / diagonal;
    }

    [Kernel] void ScaleByOverride(int i) => scales[i] = ScaleFor(Diagonal(i));

    [Kernel]
    void ScaleByMatrix(int row, int[] rowStarts, int[] columnOf, T[] values)
    {
        T diagonal = 0;
        for (int at = rowStarts[row]; at < rowStarts[row + 1]; at++)
            if (columnOf[at] == row) diagonal = values[at];
        scales[row] = ScaleFor(diagonal);
    }

    [Kernel] void ApplyRow(int i, Func<int, T[], T> row, T[] from, T[] into) => into[i] = row(i, from);
    [Kernel] void TakeWanted(int i, T[] b) => rest[i] = b[i];

    /// Where b is zero, so is x.
    [Kernel]
    void TakeGuess(int i, T[] x)
    {
        if (i == 0) wantedSquared = squared.result;
        if (squared.result == 0) x[i] = 0;
        else rest[i] -= image[i];
        direction[i] = scales[i] * rest[i];
    }

    /// False where A is not definite, or has made a NaN.
    bool CanAdvance => abs(curvature.result) > 0;

    [Kernel]
    void Advance(int i, T[] x)
    {
        if (isDone || !CanAdvance) return;
        T distance = weighted.result / curvature.result;
        x[i] += distance * direction[i];
        rest[i] -= distance * image[i];
    }

    [Kernel(1)]
    void Judge(int thread, bool isFirst)
    {
        if (isFirst) iterations = 0;
        else if (isDone || !CanAdvance)
        {
            isDone = true;
            return;
        }
        else
        {
            iterations++;
            turn = weighted.result / weightedBefore;
        }
        weightedBefore = weighted.result;
        residual = 0;
        if (wantedSquared != 0) residual = sqrt(squared.result / wantedSquared);
        isDone = !(residual > tolerance) || weightedBefore == 0 || iterations >= maxIterations;
    }

    [Kernel]
    void Turn(int i)
    {
        if (!isDone) direction[i] = scales[i] * rest[i] + turn * direction[i];
    }

    void Measure(bool isFirst)
    {
        squared.Run((uint)rest.Length, Reduction.Sum);
        weighted.Run((uint)rest.Length, Reduction.Sum);
        Dispatch(Judge, 1, isFirst);
    }

    void MakeRoom(T[] b, T[] x)
    {
        Assert(x != b, "b and x must be two arrays");
        Assert(x.Length == b.Length, $"{x.Length} unknowns do not match {b.Length} equations");
        if (direction != null && rest.Length == b.Length) return;
        rest = new T[b.Length];
        direction = new T[b.Length];
        image = new T[b.Length];
        scales = new T[b.Length];
    }

    bool Iterate(Action<T[], T[]> apply, T[] b, T[] x)
    {
        int count = b.Length;
        Dispatch(TakeWanted, count, b);
        squared.Run((uint)count, Reduction.Sum);
        apply(x, image);
        Dispatch(TakeGuess, count, x);
        Measure(true);
        // warpscope: allow(readback-in-loop)
        while (!isDone)
        {
            for (int i = 0; i < Batch; i++)
            {
                apply(direction, image);
                curvature.Run((uint)count, Reduction.Sum);
                Dispatch(Advance, count, x);
                Measure(false);
                Dispatch(Turn, count);
            }
        }
        return residual <= tolerance;
    }

    /// Improves `x`, which holds the first guess, and says whether it came within `tolerance`.
    public bool Solve(SparseMatrix<T> a, T[] b, T[] x)
    {
        Assert(a.Rows == b.Length && a.Columns == b.Length,
            $"a matrix of {a.Rows} rows and {a.Columns} columns does not fit {b.Length} equations");
        MakeRoom(b, x);
        a.Compress();
        Dispatch(ScaleByMatrix, b.Length, a.rowStarts, a.columnOf, a.values);
        return Iterate((from, into) => a.Multiply(from, into), b, x);
    }

    /// The same, where `row(i, v)` gives element `i` of A times `v`. It runs in a kernel.
    public bool Solve(Func<int, T[], T> row, T[] b, T[] x) =>
        SolveUnstored((from, into) => Dispatch(ApplyRow, into.Length, row, from, into), b, x);

    /// The same, with the A of `Apply`.
    public bool Solve(T[] b, T[] x) => SolveUnstored((from, into) => Apply(from, into), b, x);

    bool SolveUnstored(Action<T[], T[]> apply, T[] b, T[] x)
    {
        MakeRoom(b, x);
        Dispatch(ScaleByOverride, b.Length);
        return Iterate(apply, b, x);
    }
}
