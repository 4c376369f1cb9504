/// Discrete Fourier transforms of complex signals whose length is a power of two, many at once.
/// A signal of up to 2048 points is done in shared memory; a longer one in passes of Stockham's method, each of which
/// is a short transform of that kind. Override `Input` or `Output` to apply a window or a filter on the way.
public class Fft : Library
{
    const uint Width = 256, Tile = 2048;
    const int TileBits = 11, PassBits = 8;

    /// Roots of unity come from tables made in `double`, since a GPU's sine may have only 11 good bits.
    /// The signal's root number k is `coarse[k / Tile] * fine[k % Tile]`.
    float2[] tileRoots, coarse, fine;
    float2[] spare = new float2[0];
    int sizeBits = -1;
    uint points;
    bool isInverse;

    [GroupShared(Tile)] float2[] tile;

    /// Gets each point with its place in its signal, on the way in.
    protected virtual float2 Input(uint index, float2 value) => value;

    /// The same, on the way out.
    protected virtual float2 Output(uint index, float2 value) => value;

    static float2 Times(float2 a, float2 b) => float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
    static uint Low(uint value, int bits) => value & ((1u << bits) - 1);

    /// Spreads strides of any power of two over the banks.
    static uint Place(uint at) => at ^ ((at >> 4 ^ at >> 8) & 15);

    /// Transforms each run of 2^bits points of the tile, and leaves it in bit-reversed order.
    void Butterflies(int bits)
    {
        for (; bits >= 2; bits -= 2)
        {
            uint quarter = 1u << (bits - 2);
            for (uint i = Group.LocalIndex; i < Tile / 4; i += Width)
            {
                uint k = Low(i, bits - 2), at = (i - k) * 4 + k;
                uint4 places = uint4(Place(at), Place(at + quarter), Place(at + 2 * quarter), Place(at + 3 * quarter));
                float2 a = tile[places.x], b = tile[places.y], c = tile[places.z], d = tile[places.w];
                float2 even = a + c, odd = b + d, across = a - c, turned = float2(b.y - d.y, d.x - b.x);
                float2 root = tileRoots[k << (TileBits - bits)], square = Times(root, root);
                tile[places.x] = even + odd;
                tile[places.y] = Times(even - odd, square);
                tile[places.z] = Times(across + turned, root);
                tile[places.w] = Times(across - turned, Times(root, square));
            }
            Group.Sync();
        }
        if (bits == 1)
        {
            for (uint i = Group.LocalIndex * 2; i < Tile; i += Width * 2)
            {
                float2 a = tile[Place(i)], b = tile[Place(i + 1)];
                tile[Place(i)] = a + b;
                tile[Place(i + 1)] = a - b;
            }
            Group.Sync();
        }
    }

    /// Which of the tile's short transforms a thread takes, and which point of it: neighbours in memory go together.
    static uint2 Share(uint i, int bits, bool isContiguous)
    {
        if (isContiguous) return uint2(i >> bits, Low(i, bits));
        return uint2(Low(i, TileBits - bits), i >> (TileBits - bits));
    }

    /// Makes transforms of 2^(done + bits) points from those of 2^done.
    [Kernel(Width)]
    void Pass(uint thread, float2[] source, float2[] into, int done, int bits)
    {
        int strideBits = sizeBits - bits;
        uint firstColumn = Group.Id.x << (TileBits - bits), columns = points >> bits;
        for (uint i = Group.LocalIndex; i < Tile; i += Width)
        {
            uint2 share = Share(i, bits, strideBits == 0);
            uint column = firstColumn + share.x, index = Low(column, strideBits) + (share.y << strideBits);
            float2 value = default;
            if (column < columns) value = source[(column >> strideBits << sizeBits) + index];
            if (done > 0)
            {
                uint k = Low(column, done) * share.y << (strideBits - done);
                value = Times(value, Times(coarse[k / Tile], fine[k % Tile]));
            }
            else if (column < columns)
            {
                // The inverse is the transform of the conjugate, conjugated and scaled.
                value = Input(index, value);
                if (isInverse) value.y = -value.y;
            }
            tile[Place((share.x << bits) + share.y)] = value;
        }
        Group.Sync();
        Butterflies(bits);
        for (uint i = Group.LocalIndex; i < Tile; i += Width)
        {
            uint2 share = Share(i, bits, done == 0);
            uint column = firstColumn + share.x, within = Low(column, strideBits);
            if (column >= columns) continue;
            uint index = (((within >> done << bits) + share.y) << done) + Low(within, done);
            float2 value = tile[Place((share.x << bits) + (reversebits(share.y) >> 1 >> (31 - bits)))];
            if (done == strideBits)
            {
                if (isInverse) value *= float2(1, -1) / (1u << sizeBits);
                value = Output(index, value);
            }
            into[(column >> strideBits << sizeBits) + index] = value;
        }
    }

    /// The first `count` powers of the root that goes once round, clockwise, in `turn` steps.
    static float2[] Roots(uint count, uint turn)
    {
        var roots = new float2[count];
        for (uint k = 0; k < count; k++)
        {
            double angle = -2 * Math.PI * k / turn;
            roots[k] = float2((float)Math.Cos(angle), (float)Math.Sin(angle));
        }
        return roots;
    }

    void Run(float2[] source, float2[] data, uint size, bool inverse)
    {
        Assert(source.Length == data.Length, $"{source.Length} points do not match the {data.Length} of the result");
        Assert(countbits(size) == 1, $"the length of a signal must be a power of two, not {size}");
        Assert((uint)data.Length % size == 0, $"{data.Length} points are no whole number of signals of {size}");
        if (tileRoots == null) tileRoots = Roots(Tile / 4, Tile);
        if (sizeBits != (int)countbits(size - 1))
        {
            sizeBits = (int)countbits(size - 1);
            fine = Roots(size > Tile ? Tile : 1, size);
            coarse = Roots(max(size / Tile, 1u), max(size / Tile, 1u));
        }
        points = (uint)data.Length;
        isInverse = inverse;
        int passes = size > Tile ? (sizeBits - 1) / PassBits + 1 : 1, done = 0;
        if (passes > 1 && spare.Length != data.Length) spare = new float2[points];
        for (; passes > 0; passes--)
        {
            // The last pass writes the very points that it reads, so it may stay in place.
            float2[] into = passes > 1 && source != spare ? spare : data;
            int bits = (sizeBits - done) / passes;
            Dispatch(Pass, (points + Tile - 1) / Tile * Width, source, into, done, bits);
            source = into;
            done += bits;
        }
    }

    /// X[k] = the sum of x[n] exp(-2πi k n / size), for each run of `size` points. A point is (real, imaginary).
    public void Forward(float2[] data, uint size) => Run(data, data, size, false);
    public void Forward(float2[] source, float2[] into, uint size) => Run(source, into, size, false);

    /// Undoes `Forward`, with the division by `size`.
    public void Inverse(float2[] data, uint size) => Run(data, data, size, true);
    public void Inverse(float2[] source, float2[] into, uint size) => Run(source, into, size, true);
}
