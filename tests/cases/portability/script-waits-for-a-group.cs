public class Chain : Script
{
    uint tickets;
    uint[] ready = new uint[6];
    uint[] totals = new uint[6];

    [Kernel(1)]
    void Link(uint i)
    {
        uint mine = Interlocked.Increment(ref tickets) - 1;
        uint before = 0;
        if (mine > 0)
        {
            while (Interlocked.CompareExchange(ref ready[mine - 1], 0, 0) == 0) { }
            before = Interlocked.Add(ref totals[mine - 1], 0);
        }
        Interlocked.Exchange(ref totals[mine], before + mine + 1);
        Interlocked.Exchange(ref ready[mine], 1);
    }

    void Start() => Dispatch(Link, 6);
}
