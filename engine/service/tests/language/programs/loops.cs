public class Loops : Script
{
    struct Settings { public float scale; public float Apply(float x) => x * scale; }

    uint n = 1000;
    float[] values;
    int hits;

    void Square(int i) => values[i] *= values[i];

    static float Dot(float[] a, float[] b)
    {
        float sum = 0;
        #pragma acc parallel loop reduction(+:sum) copyin(a[0:n], b[0:n])
        for (int i = 0; i < a.Length; ++i) sum += a[i] * b[i];
        return sum;
    }

    void Start()
    {
        values = new float[n];
        var settings = new Settings { scale = 2 };
        var offset = 0.5;
        #pragma acc parallel loop
        for (uint i = 0; i < n; i++)
        {
            if (i % 2 == 1) continue;
            values[i] = settings.Apply(i) + offset;
        }
        Print(values[998], values[999]); // 1996.5 0

        float least = 1e9f, most = 5000, sum = 10;
        uint product = 3;
        bool anyOdd = false;
        #pragma acc parallel loop reduction(min:least) reduction(max:most) \
            reduction(+:sum, hits) reduction(*:product) reduction(||:anyOdd)
        for (int i = 2; i <= 10; i += 2)
        {
            least = min(least, values[i]);
            most = Math.Max(most, values[i]);
            if (i == 4) continue;
            sum += values[i];
            hits++;
            product *= (uint)i;
            anyOdd |= i % 2 == 1;
        }
        Print(least, most, sum, hits, product, anyOdd); // 4.5 5000 64 4 2880 False

        int rows = 3, columns = 7, count = 0, y;
        var table = new int[rows, columns];
        #pragma acc parallel loop collapse(2) reduction(+:count)
        for (y = rows - 1; y >= 0; y--)
            for (int x = 1; x < columns; x += 2) { table[y, x] = 10 * y + x; count++; }
        Print(table[2, 5], table[1, 2], count, y); // 25 0 9 -1

        #pragma acc parallel loop reduction(+:count)
        for (int i = 5; i < rows; i++) count += 100;
        float2 both = 0;
        #pragma acc parallel loop reduction(+:both)
        for (int i = 0; i < rows; i++)
        {
            #pragma acc loop seq
            for (int j = 0; j <= i; j++) both += float2(1, j);
        }
        Print(count, both.x, both.y, Dot(new float[] { 1, 2, 3 }, new float[] { 4, 5, 6 })); // 9 6 4 32

        int evens = 0;
        Parallel.For(0, values.Length, i =>
        {
            if (i % 2 == 1) return;
            values[i] = 3;
            Interlocked.Increment(ref evens);
        });
        Parallel.For(2, 4, Square);
        Parallel.For(0, rows, row => Parallel.For(0, columns, column => table[row, column] += row));
        Print(evens, values[0], values[2], table[2, 5]); // 500 3 9 27
    }
}
