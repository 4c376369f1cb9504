public class Catalogue : Script
{
    public struct Star
    {
        public float3 position;
        public uint rank;
    }

    [Table] public Star[] stars = new Star[100000];

    [Kernel] void Place(uint i) => stars[i] = new Star { position = float3(i, 0, 1), rank = i * 7919 % 100000 };

    void Start() => Dispatch(Place, stars.Length);
}
