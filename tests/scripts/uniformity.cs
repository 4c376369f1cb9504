// Barriers under conditions that a group agrees on, though they come from memory that it writes.
public class Uniformity : Script
{
    uint rounds, total;
    uint[] data = { 3, 0, 0, 0 };
    [GroupShared] bool done;
    [GroupShared(64)] uint[] tile;

    [Kernel(1)] void Plan(uint i) => rounds = 2;

    uint First() => tile[0];

    [Kernel(64)]
    void Iterate(uint i, uint[] limits)
    {
        uint t = Group.LocalIndex, turns = 0;
        tile[t] = 0;
        if (t == 0) done = false;
        Group.Sync();
        while (!done)
        {
            Group.Sync();
            if (t == 0) done = ++tile[0] == 5;
            Group.Sync();
            turns++;
        }
        for (uint k = 0; k < rounds + limits[0]; k++) { Group.Sync(); turns++; }
        uint limit = 1;
        if (First() == 5) limit = 4;
        for (uint k = 0; ; k++)
        {
            if (k == limit) break;
            switch (First()) { case 5: Group.Sync(); turns++; break; }
        }
        if (First() != 5) return;
        Group.Sync();
        if (t > 2) return;
        if (First() != 5) return;
        limits[t + 1] = turns;
        Interlocked.Add(ref total, turns);
    }

    void Start()
    {
        Dispatch(Plan, 1);
        Dispatch(Iterate, 64, data);
        Assert(total == 3 * 14 && data[3] == 14);
    }
}
