public enum MidpointRounding { ToEven, AwayFromZero, ToZero, ToNegativeInfinity, ToPositiveInfinity }

// What `Math` and `MathF` have beside the functions that are built in.
static class _Math
{
    public static double Round(double x, MidpointRounding mode) => Rounded(x, mode);
    public static float Round(float x, MidpointRounding mode) => Rounded(x, mode);
    public static double Round(double x, int digits, MidpointRounding mode) => abs(x) < 1e16 ? Rounded(x * Math.Pow(10, digits), mode) / Math.Pow(10, digits) : x;
    public static float Round(float x, int digits, MidpointRounding mode) => abs(x) < 1e8f ? Rounded(x * round(pow(10f, digits)), mode) / round(pow(10f, digits)) : x;
    public static long BigMul(int left, int right) => (long)left * right;
    public static (T Quotient, T Remainder) DivRem<T>(T left, T right) => (left / right, left % right);
    public static T DivRem<T>(T left, T right, out T remainder) { remainder = left % right; return left / right; }
    public static double IEEERemainder(double x, double y) => NearestRemainder(x, y);
    public static float IEEERemainder(float x, float y) => NearestRemainder(x, y);

    // `%` is exact, which `x - y * round(x / y)` is not.
    static T NearestRemainder<T>(T x, T y)
    {
        T rest = x % y, other = rest - copysign(y, x);
        bool isHalfway = abs(other) == abs(rest), isOdd = abs(x % (y + y)) > abs(y);
        return abs(other) < abs(rest) || (isHalfway && isOdd) ? other : rest;
    }

    static T Rounded<T>(T x, MidpointRounding mode) => mode switch
    {
        MidpointRounding.AwayFromZero => abs(x - trunc(x)) >= 0.5f ? trunc(x) + sign(x) : trunc(x),
        MidpointRounding.ToZero => trunc(x),
        MidpointRounding.ToNegativeInfinity => floor(x),
        MidpointRounding.ToPositiveInfinity => ceil(x),
        _ => round(x),
    };
}
