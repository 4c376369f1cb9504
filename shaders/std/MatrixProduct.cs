/// C = A B, for matrices stored row after row. A group makes a 128 by 128 tile of C from strips of A and B in shared
/// memory, and each thread keeps 8 by 8 of it in registers: 64 products for every four vectors that it loads.
/// Override `Left`, `Right` or `Store` to transpose, scale or accumulate.
public class MatrixProduct : Library
{
    const uint Side = 128, Depth = 8, Strip = Depth * Side / 4;

    protected float[] left, right, product;
    protected uint rows, inner, columns;

    /// Two strips each: one is filled while the other is used. For each step along the inner dimension, a strip
    /// holds 128 rows of A, or 128 columns of B.
    [GroupShared(2 * Strip)] float4[] leftStrips;
    [GroupShared(2 * Strip)] float4[] rightStrips;

    protected virtual float Left(uint row, uint k) => left[row * inner + k];
    protected virtual float Right(uint k, uint column) => right[k * columns + column];
    protected virtual void Store(uint row, uint column, float value) => product[row * columns + column] = value;

    /// Four rows of four sums.
    struct Block
    {
        public float4 x, y, z, w;

        public void Add(float4 a, float4 b)
        {
            x += a.x * b;
            y += a.y * b;
            z += a.z * b;
            w += a.w * b;
        }
    }

    struct Sums
    {
        public Block topLeft, topRight, bottomLeft, bottomRight;
    }

    // Rows and columns past the edge repeat the last one, and are never stored.
    float4 FourRows(uint4 row, uint k)
    {
        if (k >= inner) return default;
        return float4(Left(row.x, k), Left(row.y, k), Left(row.z, k), Left(row.w, k));
    }

    float4 FourColumns(uint k, uint4 column)
    {
        if (k >= inner) return default;
        return float4(Right(k, column.x), Right(k, column.y), Right(k, column.z), Right(k, column.w));
    }

    /// Where a strip of A keeps four rows. The twist spreads the threads that fill it over the banks.
    static uint LeftPlace(uint k, uint quad) => k * (Side / 4) + (quad ^ k);

    void Step(ref Sums sums, uint strip, uint2 at, uint k)
    {
        float4 top = leftStrips[strip + LeftPlace(k, at.y)], bottom = leftStrips[strip + LeftPlace(k, at.y) + 16];
        float4 first = rightStrips[strip + k * (Side / 4) + at.x], second = rightStrips[strip + k * (Side / 4) + at.x + 16];
        sums.topLeft.Add(top, first);
        sums.topRight.Add(top, second);
        sums.bottomLeft.Add(bottom, first);
        sums.bottomRight.Add(bottom, second);
    }

    void StoreRow(uint row, uint column, float4 values)
    {
        if (row >= rows) return;
        if (column < columns) Store(row, column, values.x);
        if (column + 1 < columns) Store(row, column + 1, values.y);
        if (column + 2 < columns) Store(row, column + 2, values.z);
        if (column + 3 < columns) Store(row, column + 3, values.w);
    }

    void StoreBlock(uint row, uint column, Block block)
    {
        StoreRow(row, column, block.x);
        StoreRow(row + 1, column, block.y);
        StoreRow(row + 2, column, block.z);
        StoreRow(row + 3, column, block.w);
    }

    [Kernel(256, 1)]
    void Tiles(uint2 thread)
    {
        uint t = Group.LocalIndex, top = Group.Id.y * Side, first = Group.Id.x * Side;
        // Each 32 threads cover 8 by 4 blocks, so that they load few different vectors.
        uint2 at = uint2(t % 8 + t / 32 % 2 * 8, t / 8 % 4 + t / 64 * 4);
        uint4 fourRows = min(top + t / Depth * 4 + uint4(0, 1, 2, 3), rows - 1);
        uint4 fourColumns = min(first + t % 32 * 4 + uint4(0, 1, 2, 3), columns - 1);

        Sums sums = default;
        float4 nextLeft = FourRows(fourRows, t % Depth), nextRight = FourColumns(t / 32, fourColumns);
        uint strip = 0;
        for (uint k = 0; k < inner; k += Depth)
        {
            leftStrips[strip + LeftPlace(t % Depth, t / Depth)] = nextLeft;
            rightStrips[strip + t] = nextRight;
            Group.Sync();
            nextLeft = FourRows(fourRows, k + Depth + t % Depth);
            nextRight = FourColumns(k + Depth + t / 32, fourColumns);
            Step(ref sums, strip, at, 0); Step(ref sums, strip, at, 1); Step(ref sums, strip, at, 2); Step(ref sums, strip, at, 3);
            Step(ref sums, strip, at, 4); Step(ref sums, strip, at, 5); Step(ref sums, strip, at, 6); Step(ref sums, strip, at, 7);
            strip ^= Strip;
        }

        uint row = top + at.y * 4, column = first + at.x * 4;
        StoreBlock(row, column, sums.topLeft);
        StoreBlock(row, column + Side / 2, sums.topRight);
        StoreBlock(row + Side / 2, column, sums.bottomLeft);
        StoreBlock(row + Side / 2, column + Side / 2, sums.bottomRight);
    }

    /// With the matrices that `Left` and `Right` give.
    public void Multiply(uint rows, uint inner, uint columns)
    {
        this.rows = rows;
        this.inner = inner;
        this.columns = columns;
        Dispatch(Tiles, uint2((columns + Side - 1) / Side * 256, (rows + Side - 1) / Side));
    }

    /// `a` is `rows` by `inner`, `b` is `inner` by `columns`, and `c` is `rows` by `columns`.
    public void Multiply(float[] a, float[] b, float[] c, uint rows, uint inner, uint columns)
    {
        Assert(a.Length >= (long)rows * inner, $"a has {a.Length} elements, too few for {rows} by {inner}");
        Assert(b.Length >= (long)inner * columns, $"b has {b.Length} elements, too few for {inner} by {columns}");
        Assert(c.Length >= (long)rows * columns, $"c has {c.Length} elements, too few for {rows} by {columns}");
        Assert(c != a && c != b, "the product needs an array of its own");
        left = a;
        right = b;
        product = c;
        Multiply(rows, inner, columns);
    }
}
