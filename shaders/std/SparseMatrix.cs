/// A matrix of `float` or `double` that stores only the entries it is given. Entries for one place are summed, as a
/// finite-element assembly needs.
public class SparseMatrix<T>
{
    public int Rows { get; }
    public int Columns { get; }

    /// Compressed rows, once `Compress` has run: row r has the entries from `rowStarts[r]` to before `rowStarts[r + 1]`,
    /// in the order of their columns.
    public int[] rowStarts, columnOf = new int[0];
    public T[] values = new T[0];

    /// The triplets that have come since then.
    List<int> addedRows = new(), addedColumns = new();
    List<T> addedValues = new();

    public SparseMatrix(int rows, int columns)
    {
        Assert(rows >= 0 && columns >= 0, $"no matrix has {rows} rows and {columns} columns");
        Rows = rows;
        Columns = columns;
        rowStarts = new int[rows + 1];
    }

    /// From triplets, in any order.
    public SparseMatrix(int rows, int columns, int[] rowOfEach, int[] columnOfEach, T[] entries) : this(rows, columns)
    {
        Assert(rowOfEach.Length == entries.Length && columnOfEach.Length == entries.Length,
            $"{rowOfEach.Length} rows and {columnOfEach.Length} columns do not match {entries.Length} entries");
        for (int i = 0; i < entries.Length; i++) Add(rowOfEach[i], columnOfEach[i], entries[i]);
        Compress();
    }

    public void Add(int row, int column, T value)
    {
        Assert(row >= 0 && row < Rows && column >= 0 && column < Columns,
            $"({row}, {column}) is outside a matrix of {Rows} rows and {Columns} columns");
        addedRows.Add(row);
        addedColumns.Add(column);
        addedValues.Add(value);
    }

    /// The triplets' numbers in `order`, sorted by their keys. Equal keys keep their order.
    static int[] SortedBy(List<int> keys, int keyCount, int[] order)
    {
        var next = new int[keyCount + 1];
        foreach (int triplet in order) next[keys[triplet] + 1]++;
        for (int key = 0; key < keyCount; key++) next[key + 1] += next[key];
        var sorted = new int[order.Length];
        foreach (int triplet in order) sorted[next[keys[triplet]]++] = triplet;
        return sorted;
    }

    /// Brings the compressed rows up to date. The library calls it before it uses them.
    public void Compress()
    {
        if (addedValues.Count == 0) return;
        for (int row = 0; row < Rows; row++)
            for (int at = rowStarts[row]; at < rowStarts[row + 1]; at++) Add(row, columnOf[at], values[at]);

        var order = new int[addedValues.Count];
        for (int i = 0; i < order.Length; i++) order[i] = i;
        order = SortedBy(addedRows, Rows, SortedBy(addedColumns, Columns, order));

        rowStarts = new int[Rows + 1];
        columnOf = new int[order.Length];
        values = new T[order.Length];
        int count = 0, lastRow = -1;
        foreach (int triplet in order)
        {
            int row = addedRows[triplet], column = addedColumns[triplet];
            if (row != lastRow || column != columnOf[count - 1])
            {
                columnOf[count++] = column;
                rowStarts[row + 1]++;
                lastRow = row;
            }
            values[count - 1] += addedValues[triplet];
        }
        for (int row = 0; row < Rows; row++) rowStarts[row + 1] += rowStarts[row];
        Array.Resize(ref columnOf, count);
        Array.Resize(ref values, count);
        addedRows.Clear();
        addedColumns.Clear();
        addedValues.Clear();
    }

    /// A row's products with `x`, added from left to right. For kernels too, once `Compress` has run.
    public T RowTimes(int row, T[] x)
    {
        T sum = default;
        for (int at = rowStarts[row]; at < rowStarts[row + 1]; at++) sum += values[at] * x[columnOf[at]];
        return sum;
    }

    [Kernel] void MultiplyRow(int row, T[] x, T[] y) => y[row] = RowTimes(row, x);

    /// y = A x, on the device.
    public void Multiply(T[] x, T[] y)
    {
        Assert(x != y, "x and y must be two arrays");
        Assert(x.Length == Columns && y.Length == Rows,
            $"a matrix of {Rows} rows and {Columns} columns does not make {y.Length} numbers of {x.Length}");
        Compress();
        Dispatch(MultiplyRow, Rows, x, y);
    }

    /// How many places have an entry.
    public int Count
    {
        get { Compress(); return values.Length; }
    }

    /// Zero where there is no entry.
    public T this[int row, int column]
    {
        get
        {
            Compress();
            for (int at = rowStarts[row]; at < rowStarts[row + 1]; at++)
                if (columnOf[at] == column) return values[at];
            return default;
        }
    }
}
