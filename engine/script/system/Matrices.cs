/// .NET's matrix. A vector is a row on its left, so `a * b` does `a` first. It converts to and from `float4x4`.
public record struct Matrix4x4
{
    float4x4 cells;

    public Matrix4x4(
        float m11, float m12, float m13, float m14, float m21, float m22, float m23, float m24,
        float m31, float m32, float m33, float m34, float m41, float m42, float m43, float m44) =>
        cells = float4x4(m11, m12, m13, m14, m21, m22, m23, m24, m31, m32, m33, m34, m41, m42, m43, m44);

    public static implicit operator Matrix4x4(float4x4 cells) => new() { cells = cells };
    public static implicit operator float4x4(Matrix4x4 matrix) => matrix.cells;

    public float this[int row, int column] { get => cells[row][column]; set => cells[row][column] = value; }
    public float M11 { get => cells.M11; set => cells.M11 = value; }
    public float M12 { get => cells.M12; set => cells.M12 = value; }
    public float M13 { get => cells.M13; set => cells.M13 = value; }
    public float M14 { get => cells.M14; set => cells.M14 = value; }
    public float M21 { get => cells.M21; set => cells.M21 = value; }
    public float M22 { get => cells.M22; set => cells.M22 = value; }
    public float M23 { get => cells.M23; set => cells.M23 = value; }
    public float M24 { get => cells.M24; set => cells.M24 = value; }
    public float M31 { get => cells.M31; set => cells.M31 = value; }
    public float M32 { get => cells.M32; set => cells.M32 = value; }
    public float M33 { get => cells.M33; set => cells.M33 = value; }
    public float M34 { get => cells.M34; set => cells.M34 = value; }
    public float M41 { get => cells.M41; set => cells.M41 = value; }
    public float M42 { get => cells.M42; set => cells.M42 = value; }
    public float M43 { get => cells.M43; set => cells.M43 = value; }
    public float M44 { get => cells.M44; set => cells.M44 = value; }
    public float3 Translation { get => cells[3].xyz; set => cells[3].xyz = value; }
    public float GetDeterminant() => determinant(cells);

    public static Matrix4x4 Identity => float4x4.identity;
    public static Matrix4x4 operator *(Matrix4x4 first, Matrix4x4 second) => mul(first.cells, second.cells);
    public static Matrix4x4 operator *(Matrix4x4 matrix, float scale) => matrix.cells * scale;
    public static Matrix4x4 operator +(Matrix4x4 one, Matrix4x4 other) => one.cells + other.cells;
    public static Matrix4x4 operator -(Matrix4x4 one, Matrix4x4 other) => one.cells - other.cells;
    public static Matrix4x4 Multiply(Matrix4x4 first, Matrix4x4 second) => first * second;
    public static Matrix4x4 Transpose(Matrix4x4 matrix) => transpose(matrix.cells);

    public static bool Invert(Matrix4x4 matrix, out Matrix4x4 inverted)
    {
        bool exists = matrix.GetDeterminant() != 0;
        inverted = exists ? inverse(matrix.cells) : float4x4.identity * float.NaN;
        return exists;
    }

    /// It takes the axes to these, and the origin to that.
    static Matrix4x4 Of(float3 x, float3 y, float3 z, float3 origin) => float4x4(float4(x, 0), float4(y, 0), float4(z, 0), float4(origin, 1));

    public static Matrix4x4 CreateTranslation(float3 by) => Of(float3.right, float3.up, float3.forward, by);
    public static Matrix4x4 CreateTranslation(float x, float y, float z) => CreateTranslation(float3(x, y, z));
    public static Matrix4x4 CreateScale(float3 by) => Of(float3.right * by, float3.up * by, float3.forward * by, 0);
    public static Matrix4x4 CreateScale(float x, float y, float z) => CreateScale(float3(x, y, z));
    public static Matrix4x4 CreateRotationX(float angle) => Of(float3.right, float3(0, cos(angle), sin(angle)), float3(0, -sin(angle), cos(angle)), 0);
    public static Matrix4x4 CreateRotationY(float angle) => Of(float3(cos(angle), 0, -sin(angle)), float3.up, float3(sin(angle), 0, cos(angle)), 0);
    public static Matrix4x4 CreateRotationZ(float angle) => Of(float3(cos(angle), sin(angle), 0), float3(-sin(angle), cos(angle), 0), float3.forward, 0);
    public static Matrix4x4 CreateFromQuaternion(Quaternion turn) => Of(turn * float3.right, turn * float3.up, turn * float3.forward, 0);
    public static Matrix4x4 CreateFromAxisAngle(float3 axis, float angle) => CreateFromQuaternion(Quaternion.CreateFromAxisAngle(axis, angle));
    public static Matrix4x4 CreateFromYawPitchRoll(float yaw, float pitch, float roll) => CreateFromQuaternion(Quaternion.CreateFromYawPitchRoll(yaw, pitch, roll));

    /// The camera looks down its negative z axis.
    public static Matrix4x4 CreateLookAt(float3 eye, float3 target, float3 up)
    {
        float3 back = normalize(eye - target), right = normalize(cross(up, back));
        return CreateTranslation(-eye) * Transpose(Of(right, cross(back, right), back, 0));
    }

    /// Depth goes from 0 at `near` to 1 at `far`.
    public static Matrix4x4 CreatePerspectiveFieldOfView(float angle, float aspect, float near, float far)
    {
        float scale = 1 / tan(angle / 2), depth = far / (near - far);
        return new(scale / aspect, 0, 0, 0, 0, scale, 0, 0, 0, 0, depth, -1, 0, 0, near * depth, 0);
    }
}

static class _float3
{
    public static float3 Transform(float3 vector, Quaternion rotation) => rotation * vector;
    public static float3 Transform(float3 point, Matrix4x4 matrix) => mul(float4(point, 1), (float4x4)matrix).xyz;
    public static float3 TransformNormal(float3 direction, Matrix4x4 matrix) => mul(float4(direction, 0), (float4x4)matrix).xyz;
}

static class _float4
{
    public static float4 Transform(float4 vector, Matrix4x4 matrix) => mul(vector, (float4x4)matrix);
    public static float4 Transform(float3 point, Matrix4x4 matrix) => Transform(float4(point, 1), matrix);
}
