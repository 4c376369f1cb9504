// `image.Sample`: bilinear, between the centres of the pixels.
static class _Sample
{
    public static float4 Sample(this _BuiltIn builtIn, Image image, float2 uv, bool repeat = false)
    {
        int2 size = (int2)image.Size;
        float2 point = (repeat ? frac(uv) : saturate(uv)) * (float2)size - 0.5f;
        float2 share = point - floor(point);
        int2 low = (int2)floor(point), high = low + 1;
        low = repeat ? (low + size) % size : max(low, int2(0));
        high = repeat ? high % size : min(high, size - 1);
        float4 top = lerp(image[low.x, low.y], image[high.x, low.y], share.x);
        float4 bottom = lerp(image[low.x, high.y], image[high.x, high.y], share.x);
        return lerp(top, bottom, share.y);
    }
}
