/// A complex number of two `double`s, on the CPU and in kernels.
public readonly record struct Complex(double Real, double Imaginary)
{
    public static Complex Zero => new(0, 0);
    public static Complex One => new(1, 0);
    public static Complex ImaginaryOne => new(0, 1);
    public double Phase => Math.Atan2(Imaginary, Real);

    // By way of the ratio of the parts, whose squares might overflow.
    public double Magnitude
    {
        get
        {
            double small = min(abs(Real), abs(Imaginary)), large = max(abs(Real), abs(Imaginary));
            if (small == 0 || double.IsInfinity(large)) return large;
            double ratio = small / large;
            return large * Math.Sqrt(1 + ratio * ratio);
        }
    }

    public static implicit operator Complex(double real) => new(real, 0);
    public static Complex operator -(Complex z) => new(-z.Real, -z.Imaginary);
    public static Complex operator +(Complex a, Complex b) => new(a.Real + b.Real, a.Imaginary + b.Imaginary);
    public static Complex operator -(Complex a, Complex b) => new(a.Real - b.Real, a.Imaginary - b.Imaginary);
    public static Complex operator *(Complex a, Complex b) => new(a.Real * b.Real - a.Imaginary * b.Imaginary, a.Imaginary * b.Real + a.Real * b.Imaginary);
    public static Complex operator *(Complex z, double scale) => new(z.Real * scale, z.Imaginary * scale);
    public static Complex operator *(double scale, Complex z) => z * scale;
    public static Complex operator /(Complex z, double scale) => new(z.Real / scale, z.Imaginary / scale);

    // Smith's method, which also keeps clear of squares.
    public static Complex operator /(Complex a, Complex b)
    {
        if (abs(b.Imaginary) < abs(b.Real))
        {
            double slope = b.Imaginary / b.Real;
            return new Complex(a.Real + a.Imaginary * slope, a.Imaginary - a.Real * slope) / (b.Real + b.Imaginary * slope);
        }
        double run = b.Real / b.Imaginary;
        return new Complex(a.Imaginary + a.Real * run, a.Imaginary * run - a.Real) / (b.Imaginary + b.Real * run);
    }

    public static Complex FromPolarCoordinates(double magnitude, double phase) => new(magnitude * Math.Cos(phase), magnitude * Math.Sin(phase));
    public static double Abs(Complex z) => z.Magnitude;
    public static Complex Conjugate(Complex z) => new(z.Real, -z.Imaginary);
    public static Complex Reciprocal(Complex z) => z == Zero ? Zero : One / z;
    public static Complex Exp(Complex z) => FromPolarCoordinates(Math.Exp(z.Real), z.Imaginary);
    public static Complex Log(Complex z) => new(Math.Log(z.Magnitude), z.Phase);
    public static Complex Sin(Complex z) => new(Math.Sin(z.Real) * Math.Cosh(z.Imaginary), Math.Cos(z.Real) * Math.Sinh(z.Imaginary));
    public static Complex Cos(Complex z) => new(Math.Cos(z.Real) * Math.Cosh(z.Imaginary), -Math.Sin(z.Real) * Math.Sinh(z.Imaginary));
    public static Complex Tan(Complex z) => Sin(z) / Cos(z);
    public static Complex Pow(Complex z, Complex power) => power == Zero ? One : z == Zero ? Zero : Exp(power * Log(z));

    public static Complex Sqrt(Complex z)
    {
        if (z == Zero) return Zero;
        double larger = Math.Sqrt((z.Magnitude + abs(z.Real)) / 2), smaller = abs(z.Imaginary) / (2 * larger), sign = z.Imaginary < 0 ? -1 : 1;
        return z.Real >= 0 ? new(larger, sign * smaller) : new(smaller, sign * larger);
    }

    public override string ToString() => $"<{Real}; {Imaginary}>";
    public string ToString(string format) => $"<{Real.ToString(format)}; {Imaginary.ToString(format)}>";
}

/// A rotation, with the names of both .NET and Unity. Unity's take degrees.
public record struct Quaternion(float X, float Y, float Z, float W)
{
    public Quaternion(float3 vector, float scalar) : this(vector.x, vector.y, vector.z, scalar) { }

    public static Quaternion Identity => new(0, 0, 0, 1);
    public static Quaternion identity => Identity;
    public float x { get => X; set => X = value; }
    public float y { get => Y; set => Y = value; }
    public float z { get => Z; set => Z = value; }
    public float w { get => W; set => W = value; }
    public Quaternion normalized => Normalize(this);
    float3 Vector => float3(X, Y, Z);
    float4 Parts => float4(X, Y, Z, W);

    static Quaternion Of(float4 parts) => new(parts.xyz, parts.w);
    public static Quaternion CreateFromAxisAngle(float3 axis, float angle) => new(axis * sin(angle / 2), cos(angle / 2));
    public static Quaternion AngleAxis(float degrees, float3 axis) => CreateFromAxisAngle(normalize(axis), radians(degrees));
    public static Quaternion Euler(float x, float y, float z) => CreateFromYawPitchRoll(radians(y), radians(x), radians(z));
    public static Quaternion Euler(float3 degrees) => Euler(degrees.x, degrees.y, degrees.z);

    /// About z, then x, then y.
    public static Quaternion CreateFromYawPitchRoll(float yaw, float pitch, float roll) =>
        CreateFromAxisAngle(float3(0, 1, 0), yaw) * CreateFromAxisAngle(float3(1, 0, 0), pitch) * CreateFromAxisAngle(float3(0, 0, 1), roll);

    public static Quaternion operator -(Quaternion q) => Of(-q.Parts);
    public static Quaternion operator +(Quaternion a, Quaternion b) => Of(a.Parts + b.Parts);
    public static Quaternion operator -(Quaternion a, Quaternion b) => Of(a.Parts - b.Parts);
    public static Quaternion operator *(Quaternion q, float scale) => Of(q.Parts * scale);
    public static Quaternion operator *(Quaternion a, Quaternion b) => new(a.W * b.Vector + b.W * a.Vector + cross(a.Vector, b.Vector), a.W * b.W - dot(a.Vector, b.Vector));

    /// Rotates the vector.
    public static float3 operator *(Quaternion q, float3 v)
    {
        // Dividing by the length takes out what rounding has left in it.
        float3 turned = (q.W * q.W - dot(q.Vector, q.Vector)) * v + 2 * dot(q.Vector, v) * q.Vector + 2 * q.W * cross(q.Vector, v);
        return turned / q.LengthSquared();
    }

    public float Length() => length(Parts);
    public float LengthSquared() => lengthsq(Parts);
    public static float Dot(Quaternion a, Quaternion b) => dot(a.Parts, b.Parts);
    public static Quaternion Normalize(Quaternion q) => Of(normalize(q.Parts));
    public static Quaternion Conjugate(Quaternion q) => new(-q.Vector, q.W);
    public static Quaternion Inverse(Quaternion q) => Conjugate(q) * (1 / q.LengthSquared());
    public static Quaternion Concatenate(Quaternion first, Quaternion second) => second * first;
    public static float Angle(Quaternion a, Quaternion b) => degrees(2 * acos(min(abs(Dot(a, b)), 1)));
    public static Quaternion Lerp(Quaternion a, Quaternion b, float t) => Normalize(a * (1 - t) + b * (Dot(a, b) < 0 ? -t : t));

    /// Along the shorter arc, at a steady speed.
    public static Quaternion Slerp(Quaternion a, Quaternion b, float t)
    {
        float cosine = Dot(a, b), angle = acos(min(abs(cosine), 1));
        if (angle < 1e-3f) return Lerp(a, b, t);
        return a * (sin((1 - t) * angle) / sin(angle)) + b * (sin(t * angle) / sin(angle) * (cosine < 0 ? -1 : 1));
    }

    public override string ToString() => $"{{X:{X} Y:{Y} Z:{Z} W:{W}}}";
}

