public class Blend : Script
{
    public float clamped;
    public float unclamped;

    void Start()
    {
        clamped = Mathf.Lerp(10, 20, 1.5f);
        unclamped = Mathf.LerpUnclamped(10, 20, 1.5f);
    }
}
