/// Factors a square matrix of `float` or `double` as P A = L U, with partial pivoting, and then solves A x = b for any b.
public class DenseLu<T> : Library
{
    const int Width = 128;

    /// L below the diagonal, without its ones, and U on and above it. Column after column, as most steps walk them.
    T[] factors = new T[0], solution = new T[0];
    /// Which of A's rows each of the factors' is.
    int[] sourceRows = new int[0];
    int size, swaps;
    bool isSingular, isSolvable;
    T determinant;

    [GroupShared(Width)] T[] largest;
    [GroupShared(Width)] int[] rowOfLargest;

    int At(int row, int column) => column * size + row;

    [Kernel] void Load(int2 id, T[] a) => factors[At(id.x, id.y)] = a[id.x * size + id.y];
    [Kernel] void Load2D(int2 id, T[,] a) => factors[At(id.x, id.y)] = a[id.x, id.y];
    [Kernel] void Number(int row) => sourceRows[row] = row;

    /// Leaves the greatest magnitude in column `k`, from the diagonal down, in the first place of the shared arrays.
    void FindPivot(int thread, int k)
    {
        largest[thread] = 0;
        rowOfLargest[thread] = k;
        for (int row = k + thread; row < size; row += Width) Offer(thread, abs(factors[At(row, k)]), row);
        Group.Sync();
        for (int apart = Width / 2; apart > 0; apart /= 2)
        {
            if (thread < apart) Offer(thread, largest[thread + apart], rowOfLargest[thread + apart]);
            Group.Sync();
        }
    }

    void Offer(int thread, T magnitude, int row)
    {
        if (!(magnitude > largest[thread])) return;
        largest[thread] = magnitude;
        rowOfLargest[thread] = row;
    }

    /// Swaps the best row into place `k`, and makes column `k` of L.
    [Kernel(Width)]
    void Pivot(int thread, int k)
    {
        FindPivot(thread, k);
        int best = rowOfLargest[0];
        if (best != k)
        {
            for (int column = thread; column < size; column += Width)
                (factors[At(k, column)], factors[At(best, column)]) = (factors[At(best, column)], factors[At(k, column)]);
            if (thread == 0)
            {
                (sourceRows[k], sourceRows[best]) = (sourceRows[best], sourceRows[k]);
                swaps++;
            }
        }
        Group.Sync();

        if (largest[0] > 0)
        {
            for (int row = k + 1 + thread; row < size; row += Width) factors[At(row, k)] /= factors[At(k, k)];
        }
        else if (thread == 0) isSingular = true;
    }

    [Kernel(32, 4)]
    void Eliminate(int2 id, int k)
    {
        int row = k + 1 + id.x, column = k + 1 + id.y;
        factors[At(row, column)] -= factors[At(row, k)] * factors[At(k, column)];
    }

    /// Each unknown needs the one before, so one group does them all. Its threads share the rows that are left.
    [Kernel(Width)]
    void Substitute(int thread, T[] b, T[] x)
    {
        for (int row = thread; row < size; row += Width) solution[row] = b[sourceRows[row]];
        for (int k = 0; k < size; k++)
        {
            Group.Sync();
            for (int row = k + 1 + thread; row < size; row += Width) solution[row] -= factors[At(row, k)] * solution[k];
        }
        for (int k = size - 1; k >= 0; k--)
        {
            Group.Sync();
            T unknown = solution[k] / factors[At(k, k)];
            for (int row = thread; row < k; row += Width) solution[row] -= factors[At(row, k)] * unknown;
            if (thread == 0) x[k] = unknown;
        }
    }

    [Kernel(1)]
    void MultiplyDiagonal(int thread)
    {
        determinant = 1 - swaps % 2 * 2;
        for (int k = 0; k < size; k++) determinant *= factors[At(k, k)];
    }

    void MakeRoom(int rows)
    {
        size = rows;
        if (solution.Length == size) return;
        factors = new T[size * size];
        solution = new T[size];
        sourceRows = new int[size];
    }

    bool FactorLoaded()
    {
        swaps = 0;
        isSingular = false;
        Dispatch(Number, size);
        for (int k = 0; k < size; k++)
        {
            Dispatch(Pivot, Width, k);
            Dispatch(Eliminate, int2(size - 1 - k, size - 1 - k), k);
        }
        isSolvable = !isSingular;
        return isSolvable;
    }

    /// Leaves `a` as it is. False if a pivot is zero, which shows that the matrix is singular.
    public bool Factor(T[,] a)
    {
        Assert(a.GetLength(0) == a.GetLength(1),
            $"a matrix of {a.GetLength(0)} rows and {a.GetLength(1)} columns is not square");
        MakeRoom(a.GetLength(0));
        Dispatch(Load2D, int2(size, size), a);
        return FactorLoaded();
    }

    /// The same, for a matrix stored row after row.
    public bool Factor(T[] a, int rows)
    {
        Assert(rows >= 0 && a.Length == (long)rows * rows, $"{a.Length} elements are no square matrix of {rows} rows");
        MakeRoom(rows);
        Dispatch(Load, int2(size, size), a);
        return FactorLoaded();
    }

    /// With the matrix that was factored last. `b` and `x` may be one array.
    public void Solve(T[] b, T[] x)
    {
        Assert(isSolvable, "`Solve` needs a matrix that `Factor` has found not to be singular");
        Assert(b.Length == size && x.Length == size,
            $"{b.Length} equations and {x.Length} unknowns do not fit a matrix of {size} rows");
        Dispatch(Substitute, Width, b, x);
    }

    /// Factors and solves. If the matrix is singular, it gives false and leaves `x` as it is.
    public bool Solve(T[,] a, T[] b, T[] x)
    {
        if (Factor(a)) Solve(b, x);
        return isSolvable;
    }

    /// Of the matrix that was factored last. That of a large one easily overflows.
    public T Determinant()
    {
        Dispatch(MultiplyDiagonal, 1);
        return determinant;
    }
}
