// Thirty-two ranks
// Topic: Streams
// MPI-like ranks each warm their own strip with small kernels. The Queues tab models
// one hardware queue beside 32.

// With one queue, a rank's second kernel waits for its first, and holds up every rank
// behind it. With a queue each, the ranks overlap. Two settings show where queues
// cannot help: `chained` makes every rank need the one before it, and with 4 turns a
// kernel ends before the host has issued the next.
public class Ranks : Script
{
    const int Cells = 64;

    [Range(1, 64), OnChange(Compute)] public int ranks = 32;
    [Range(1, 8), OnChange(Compute), Label("Kernels a rank")] public int steps = 3;
    [Range(4, 1024), Pow2, OnChange(Compute), Label("Turns a kernel")] public int turns = 256;
    [OnChange(Compute), Tooltip("Each rank reads the result of the rank before it")]
    public bool chained = false;

    [Heatmap(Cells)] float[] heat;

    [Kernel(Cells)]
    void Warm(uint i, int rank)
    {
        int cell = rank * Cells + (int)i;
        float target = sin(0.1f * i + 0.2f * rank);
        if (chained && rank > 0) target += heat[cell - Cells];
        for (int turn = 0; turn < turns; turn++)
            heat[cell] += 0.002f * (target - heat[cell]);
    }

    void Start() => Compute();

    void Compute()
    {
        heat = new float[ranks * Cells];
        for (int rank = 0; rank < ranks; rank++)
            for (int step = 0; step < steps; step++)
                Stream(rank).Dispatch(Warm, Cells, rank);
    }
}
