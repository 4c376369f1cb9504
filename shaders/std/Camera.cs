/// The scene's camera, with y up. A script that uses it decides the view, until the viewer drags it elsewhere.
public static class Camera
{
    /// Where the eye is.
    public static float3 Position = float3(0, 0, 10);

    /// The point that it looks at, and that a drag orbits.
    public static float3 Target;

    /// The angle across the picture's shorter side, from 1 to 170 degrees.
    public static float FieldOfView = 42;

    /// Turns it towards a point, which it goes on facing when it moves.
    public static void LookAt(float3 target) => Target = target;
}
