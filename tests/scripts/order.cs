// C#'s order of evaluation and its control flow, on both sides.
public class Order : Script
{
    static int Bump(ref int x) { x += 10; return x; }
    static bool Note(ref int trace, int digit, bool result) { trace = trace * 10 + digit; return result; }
    static int Three(int a, int b, int c) => a * 10000 + b * 100 + c;
    static bool Half(int x, out int half) { half = x / 2; return x % 2 == 0; }
    static int FirstAbove(int limit) { for (int i = 0; ; i++) if (i * i > limit) return i; }
    static int Grade(int x) => x switch { < 0 => -1, 0 => 0, 1 or 2 => 5, _ => 9 };

    static int Classify(int x)
    {
        int seen = 0;
        if (x == 0) return 1;
        else if (Bump(ref seen) > x) return 2;
        else if (x < 100) return 3;
        else return 4;
    }

    void Operands(int one)
    {
        int x = one;
        Assert(x + Bump(ref x) == 12);
        Assert(Bump(ref x) + x == 42);
        x += Bump(ref x);
        Assert(x == 52);
        x = one;
        Assert(Three(x++, x++, x) == 10203);
        Assert(Three(x, ++x, x = 7) == 30407);
        x = x++ + x--;
        Assert(x == 15);
        int3 v = int3(0, 0, 0);
        int i = one - 1;
        v[i++] = i;
        v[i] = i++ + 5;
        v[i] += i = 0;
        Assert(all(v == int3(1, 6, 0)));
    }

    void Laziness(int one)
    {
        int trace = 0;
        bool b = Note(ref trace, 1, one == 0) && Note(ref trace, 2, true) || Note(ref trace, 3, true) || Note(ref trace, 4, true);
        Assert(b && trace == 13);
        b = Note(ref trace, 5, false) & Note(ref trace, 6, true);
        Assert(!b && trace == 1356);
        Assert((one == 1 ? Bump(ref trace) : Bump(ref trace) * 2) == 1366 && trace == 1366);
        if (one == 1 && Half(one + 7, out int half)) Assert(half == 4);
        else Assert(false);
        Assert((one == 1) ^ (one == 2));
    }

    void Loops(int one)
    {
        int sum = 0;
        for (int i = 0, j = 10; i < j; i++, j--)
        {
            if (i == one) continue;
            switch (i)
            {
                case 2: continue;
                case 3: if (j > 0) break; sum = -1; break;
                default: sum += j; break;
            }
            sum += 100;
        }
        Assert(sum == 316);
        int n = 0;
        do { n++; if (n < 3) continue; n += 10; } while (n < 5 * one);
        Assert(n == 13);
        n = 40;
        while (Half(n, out int half)) n = half;
        Assert(n == 5);
        for (int k = 0; k < 3; k++) { int fresh = default; fresh += k; n += fresh; }
        Assert(n == 8 && FirstAbove(50) == 8);
        Assert(Grade(-one) == -1 && Grade(one + 1) == 5 && Grade(one * 3) == 9);
        Assert(Classify(one) == 2 && Classify(50) == 3 && Classify(500) == 4);
    }

    void All(int one) { Operands(one); Laziness(one); Loops(one); }
    [Kernel] void OnDevice(uint i, int one) => All(one);
    void Start() { All(1); Dispatch(OnDevice, 3, 1); }
}
