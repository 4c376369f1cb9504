/// y = M x, for a matrix stored row after row. Override `Element` for a matrix that is computed or stored otherwise.
public class MatrixVector : Library
{
    /// A group takes a row; a row shorter than this takes one thread.
    const uint Width = 128;

    protected float[] matrix;
    protected uint columns;

    GroupReduce<float> floats = new();
    GroupReduce<int> integers = new();

    protected virtual float Element(uint row, uint column) => matrix[row * columns + column];

    float Product(uint row, uint column, float[] x) => Element(row, column) * x[column];

    float FourProducts(uint row, uint i, float[] x) =>
        Product(row, i, x) + Product(row, i + Width, x) + Product(row, i + 2 * Width, x) + Product(row, i + 3 * Width, x);

    int Scaled(uint row, uint column, float[] x, float scale) => (int)round(Product(row, column, x) * scale);

    int FourScaled(uint row, uint i, float[] x, float scale) =>
        Scaled(row, i, x, scale) + Scaled(row, i + Width, x, scale)
        + Scaled(row, i + 2 * Width, x, scale) + Scaled(row, i + 3 * Width, x, scale);

    [Kernel(Width)]
    void LongRows(uint thread, float[] x, float[] y)
    {
        uint row = Group.Id.x, i = Group.LocalIndex;
        float sum = 0;
        // Eight loads at once keep the memory busy.
        for (; i + 7 * Width < columns; i += 8 * Width) sum += FourProducts(row, i, x) + FourProducts(row, i + 4 * Width, x);
        for (; i < columns; i += Width) sum += Product(row, i, x);
        sum = floats.Run(sum);
        if (Group.LocalIndex == 0) y[row] = sum;
    }

    [Kernel(Width)]
    void ShortRows(uint row, float[] x, float[] y)
    {
        float sum = 0;
        for (uint i = 0; i < columns; i++) sum += Product(row, i, x);
        y[row] = sum;
    }

    [Kernel(Width)]
    void LongScaledRows(uint thread, float[] x, float[] y, float scale)
    {
        uint row = Group.Id.x, i = Group.LocalIndex;
        int sum = 0;
        for (; i + 7 * Width < columns; i += 8 * Width)
            sum += FourScaled(row, i, x, scale) + FourScaled(row, i + 4 * Width, x, scale);
        for (; i < columns; i += Width) sum += Scaled(row, i, x, scale);
        sum = integers.Run(sum);
        if (Group.LocalIndex == 0) y[row] = sum / scale;
    }

    [Kernel(Width)]
    void ShortScaledRows(uint row, float[] x, float[] y, float scale)
    {
        int sum = 0;
        for (uint i = 0; i < columns; i++) sum += Scaled(row, i, x, scale);
        y[row] = sum / scale;
    }

    /// With the matrix that `Element` gives. It has a row for each element of `y`, and a column for each of `x`.
    public void Multiply(float[] x, float[] y)
    {
        Assert(x != y, "x and y must be two arrays");
        columns = (uint)x.Length;
        if (columns < Width) Dispatch(ShortRows, y.Length, x, y);
        else Dispatch(LongRows, (uint)y.Length * Width, x, y);
    }

    public void Multiply(float[] m, float[] x, float[] y)
    {
        Use(m, x, y);
        Multiply(x, y);
    }

    /// Rounds each product to a multiple of `1 / scale` and adds them as integers, so that their order cannot
    /// matter. Each product and each result, times `scale`, must fit an `int`.
    public void MultiplyScaled(float[] x, float[] y, float scale)
    {
        Assert(x != y, "x and y must be two arrays");
        Assert(scale > 0, "the scale must be above 0");
        columns = (uint)x.Length;
        if (columns < Width) Dispatch(ShortScaledRows, y.Length, x, y, scale);
        else Dispatch(LongScaledRows, (uint)y.Length * Width, x, y, scale);
    }

    public void MultiplyScaled(float[] m, float[] x, float[] y, float scale)
    {
        Use(m, x, y);
        MultiplyScaled(x, y, scale);
    }

    /// The most that the rounding of `MultiplyScaled` changes a result, beyond the rounding of floats.
    public float ScaledError(uint columns, float scale) => columns / (2 * scale);

    void Use(float[] m, float[] x, float[] y)
    {
        Assert(m.Length == (long)x.Length * y.Length, $"{m.Length} elements are no matrix of {y.Length} rows and {x.Length} columns");
        matrix = m;
    }
}
