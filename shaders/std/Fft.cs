/// Discrete Fourier transforms of complex signals of any length, many at once, and of planes.
/// A power of two up to 2048 is done in shared memory; a greater one in passes of Stockham's method, each of which
/// is a short transform of that kind. Any other length is a convolution, made of two longer transforms.
/// Override `Input` or `Output` to apply a window or a filter on the way.
public class Fft : Library
{
    const uint Width = 256, Tile = 2048, Side = 16;
    const int TileBits = 11, PassBits = 8;

    /// Roots of unity come from tables made in `double`, since a GPU's sine may have only 11 good bits.
    /// The signal's root number k is `coarse[k / Tile] * fine[k % Tile]`.
    float2[] tileRoots, coarse, fine;
    float2[] spare = new float2[0];
    int sizeBits = -1;
    uint points;
    bool isInverse, usesOverrides;

    /// exp(-πi n² / size), and the transform of its conjugate. Those of the size before are kept, since a plane has two.
    float2[] chirp = new float2[0], chirpSpectrum = new float2[0];
    float2[] otherChirp = new float2[0], otherSpectrum = new float2[0];
    float2[] padded = new float2[0];

    /// A plane, and its transpose.
    float2[] plane = new float2[0], transposed = new float2[0];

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
                if (usesOverrides) value = Input(index, value);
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
                if (usesOverrides) value = Output(index, value);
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

    /// Transforms the first `count` points, in signals whose `size` is a power of two.
    void RunPasses(float2[] source, float2[] data, uint count, uint size, bool inverse, bool overrides)
    {
        if (tileRoots == null) tileRoots = Roots(Tile / 4, Tile);
        if (sizeBits != (int)countbits(size - 1))
        {
            sizeBits = (int)countbits(size - 1);
            fine = Roots(size > Tile ? Tile : 1, size);
            coarse = Roots(max(size / Tile, 1u), max(size / Tile, 1u));
        }
        points = count;
        isInverse = inverse;
        usesOverrides = overrides;
        int passes = size > Tile ? (sizeBits - 1) / PassBits + 1 : 1, done = 0;
        if (passes > 1 && (uint)spare.Length < points) spare = new float2[points];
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

    [Kernel(Width)]
    void Pad(uint i, float2[] source, float2[] chirp, uint paddedSize, bool inverse, bool overrides)
    {
        uint size = (uint)chirp.Length, index = i % paddedSize;
        float2 value = default;
        if (index < size)
        {
            value = source[i / paddedSize * size + index];
            if (overrides) value = Input(index, value);
            if (inverse) value.y = -value.y;
            value = Times(value, chirp[index]);
        }
        padded[i] = value;
    }

    [Kernel(Width)] void Filter(uint i, float2[] spectrum) =>
        padded[i] = Times(padded[i], spectrum[i % (uint)spectrum.Length]);

    [Kernel(Width)]
    void Unpad(uint i, float2[] into, float2[] chirp, uint paddedSize, bool inverse, bool overrides)
    {
        uint size = (uint)chirp.Length, index = i % size;
        float2 value = Times(padded[i / size * paddedSize + index], chirp[index]);
        if (inverse) value *= float2(1, -1) / size;
        if (overrides) value = Output(index, value);
        into[i] = value;
    }

    /// Makes `chirp` and `chirpSpectrum` those of a size.
    void UseChirp(uint size)
    {
        if ((uint)chirp.Length == size) return;
        (chirp, otherChirp) = (otherChirp, chirp);
        (chirpSpectrum, otherSpectrum) = (otherSpectrum, chirpSpectrum);
        if ((uint)chirp.Length == size) return;

        uint paddedSize = 1;
        while (paddedSize < 2 * size - 1) paddedSize *= 2;
        chirp = new float2[size];
        chirpSpectrum = new float2[paddedSize];
        for (uint n = 0; n < size; n++)
        {
            // Whole turns are taken off in integers, where that is exact.
            double angle = Math.PI * ((long)n * n % (2L * size)) / size;
            float2 root = float2((float)Math.Cos(angle), (float)Math.Sin(angle));
            chirp[n] = float2(root.x, -root.y);
            chirpSpectrum[n] = root;
            chirpSpectrum[(paddedSize - n) % paddedSize] = root;
        }
        RunPasses(chirpSpectrum, chirpSpectrum, paddedSize, paddedSize, false, false);
    }

    /// Bluestein's method: since 2kn = k² + n² - (k - n)², the transform is a convolution between two products.
    void RunAsConvolution(float2[] source, float2[] data, uint size, bool inverse, bool overrides)
    {
        UseChirp(size);
        uint paddedSize = (uint)chirpSpectrum.Length, count = (uint)data.Length / size * paddedSize;
        if ((uint)padded.Length < count) padded = new float2[count];
        Dispatch(Pad, count, source, chirp, paddedSize, inverse, overrides);
        RunPasses(padded, padded, count, paddedSize, false, false);
        Dispatch(Filter, count, chirpSpectrum);
        RunPasses(padded, padded, count, paddedSize, true, false);
        Dispatch(Unpad, data.Length, data, chirp, paddedSize, inverse, overrides);
    }

    void Run(float2[] source, float2[] data, uint size, bool inverse, bool overrides = true)
    {
        Assert(source.Length == data.Length, $"{source.Length} points do not match the {data.Length} of the result");
        if (data.Length == 0) return;
        Assert(size > 0 && (uint)data.Length % size == 0, $"{data.Length} points are no whole number of signals of {size}");
        if (countbits(size) == 1) RunPasses(source, data, (uint)data.Length, size, inverse, overrides);
        else RunAsConvolution(source, data, size, inverse, overrides);
    }

    /// Through shared memory, so that neighbouring threads both read and write neighbouring points.
    [Kernel(Side, Side)]
    void Transpose(uint2 id, float2[] source, float2[] into, uint width, uint height)
    {
        uint2 own = Group.LocalId, turned = Group.Id.yx * Side + own;
        if (id.x < width && id.y < height) tile[own.y * (Side + 1) + own.x] = source[id.y * width + id.x];
        Group.Sync();
        if (turned.x < height && turned.y < width) into[turned.y * height + turned.x] = tile[own.x * (Side + 1) + own.y];
    }

    [Kernel(Width)] void Load(uint i, float2[] data) => plane[i] = Input(i, data[i]);
    [Kernel(Width)] void Store(uint i, float2[] data) => data[i] = Output(i, plane[i]);
    [Kernel(Width)] void Load2D(int i, float2[,] data) =>
        plane[i] = Input((uint)i, data[i / data.GetLength(1), i % data.GetLength(1)]);
    [Kernel(Width)] void Store2D(int i, float2[,] data) =>
        data[i / data.GetLength(1), i % data.GetLength(1)] = Output((uint)i, plane[i]);

    void MakePlane(int count)
    {
        if (plane.Length == count) return;
        plane = new float2[count];
        transposed = new float2[count];
    }

    /// Transforms `plane` along both of its axes.
    void RunPlane(uint width, uint height, bool inverse)
    {
        Run(plane, plane, width, inverse, false);
        Dispatch(Transpose, uint2(width, height), plane, transposed, width, height);
        Run(transposed, transposed, height, inverse, false);
        Dispatch(Transpose, uint2(height, width), transposed, plane, height, width);
    }

    void Run2D(float2[] data, uint width, uint height, bool inverse)
    {
        Assert(data.Length == (long)width * height, $"{data.Length} points are not {height} rows of {width}");
        MakePlane(data.Length);
        Dispatch(Load, data.Length, data);
        RunPlane(width, height, inverse);
        Dispatch(Store, data.Length, data);
    }

    void Run2D(float2[,] data, bool inverse)
    {
        MakePlane(data.Length);
        Dispatch(Load2D, data.Length, data);
        RunPlane((uint)data.GetLength(1), (uint)data.GetLength(0), inverse);
        Dispatch(Store2D, data.Length, data);
    }

    /// X[k] = the sum of x[n] exp(-2πi k n / size), for each run of `size` points. A point is (real, imaginary).
    public void Forward(float2[] data, uint size) => Run(data, data, size, false);
    public void Forward(float2[] source, float2[] into, uint size) => Run(source, into, size, false);

    /// Undoes `Forward`, with the division by `size`.
    public void Inverse(float2[] data, uint size) => Run(data, data, size, true);
    public void Inverse(float2[] source, float2[] into, uint size) => Run(source, into, size, true);

    /// Of one signal that fills the array.
    public void Forward(float2[] data) => Run(data, data, (uint)data.Length, false);
    public void Inverse(float2[] data) => Run(data, data, (uint)data.Length, true);

    /// In two dimensions. The index that `Input` and `Output` get counts row after row.
    public void Forward(float2[,] data) => Run2D(data, false);
    public void Inverse(float2[,] data) => Run2D(data, true);

    /// The same, for `height` rows of `width` points.
    public void Forward2D(float2[] data, uint width, uint height) => Run2D(data, width, height, false);
    public void Inverse2D(float2[] data, uint width, uint height) => Run2D(data, width, height, true);
}
