// Thirty-two ranks
// Topic: Streams
// MPI-like ranks each smooth their own strip with small kernels. The Queues tab models
// one hardware queue beside 32.

// With one queue, a rank's second kernel waits for its first, and holds up every rank
// behind it. With a queue each, the ranks overlap. Two settings show where queues
// cannot help: strips of 32,768 cells fill the modelled device by themselves, and
// `chained` makes every rank need the one before it.
public class Ranks : Script
{
    [Range(1, 64), OnChange(Run)] public int ranks = 32;
    [Range(1, 8), OnChange(Run), Label("Kernels a rank")] public int steps = 3;
    [Range(64, 32768), Pow2, OnChange(Run), Label("Cells a rank")] public int cells = 64;
    [OnChange(Run), Tooltip("Each rank reads the last result of the rank before it")] public bool chained = false;

    float[] heat;

    [Kernel(64)]
    void Relax(uint i, int first, int source)
    {
        float target = source < 0 ? 1f + first / cells : heat[source + i] + 1f;
        for (int turn = 0; turn < 40; turn++)
            heat[first + i] += 0.02f * (target - heat[first + i]);
    }

    void Start() => Run();

    public void Run()
    {
        heat = new float[ranks * cells];
        for (int rank = 0; rank < ranks; rank++)
        {
            int source = chained && rank > 0 ? (rank - 1) * cells : -1;
            for (int step = 0; step < steps; step++)
                Stream(rank).Dispatch(Relax, cells, rank * cells, source);
        }
    }
}
