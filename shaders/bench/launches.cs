// Many launches that are each too small to matter, so that only the cost of launching shows.
public class Launches : Script
{
    public uint n;
    public uint[] output;

    [Kernel(64)] void Add(uint i, uint amount) => output[i] += amount;

    public void Launch()
    {
        output = new uint[64];
        for (uint k = 0; k < n; k++) Dispatch(Add, 64, k);
    }
}
