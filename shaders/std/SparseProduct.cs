/// y = A x, for a sparse matrix. A thread takes a row, and adds its products from left to right.
public class SparseProduct<T> : Library
{
    [Kernel]
    void MultiplyRow(int row, int[] rowStarts, int[] columnOf, T[] values, T[] x, T[] y)
    {
        T sum = default;
        for (int at = rowStarts[row]; at < rowStarts[row + 1]; at++) sum += values[at] * x[columnOf[at]];
        y[row] = sum;
    }

    public void Multiply(SparseMatrix<T> a, T[] x, T[] y)
    {
        Assert(x != y, "x and y must be two arrays");
        Assert(x.Length == a.Columns && y.Length == a.Rows,
            $"a matrix of {a.Rows} rows and {a.Columns} columns does not make {y.Length} numbers of {x.Length}");
        a.Compress();
        Dispatch(MultiplyRow, a.Rows, a.rowStarts, a.columnOf, a.values, x, y);
    }
}
