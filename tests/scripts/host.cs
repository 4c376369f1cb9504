// What only the CPU has: strings, 64-bit numbers, recursion, arrays of arrays and garbage.
public class HostOnly : Script
{
    enum Suit { Clubs, Hearts }
    struct Node { public string name; public Node[] children; public double weight; }

    static long Factorial(int n) => n < 2 ? 1 : n * Factorial(n - 1);
    static int Depth(int n) => n == 0 ? 0 : 1 + Depth(n - 1);
    static double Weigh(Node node)
    {
        double sum = node.weight;
        if (node.children != null) foreach (var child in node.children) sum += Weigh(child);
        return sum;
    }

    void Start()
    {
        Assert(Factorial(20) == 2432902008176640000 && Depth(10000) == 10000);
        Assert((1L << 40) / 3 == 366503875925 && (int)(1L << 32 | 5) == 5 && (long)-Depth(1) == -1 && Math.Sqrt(2.0) > 1.41421356237);
        var root = new Node { name = "root", weight = 0.1, children = new Node[2] };
        root.children[1] = new Node { name = "leaf " + Depth(2), weight = 0.2 };
        string text = "";
        for (int i = 0; i < 40; i++)
        {
            var garbage = new float[1 << 18];
            text += i % 10;
        }
        Assert(Weigh(root) == 0.1 + 0.2 && root.children[1].name == "leaf 2" && text.Length == 40);
        Assert($"{1234.5:N1}|{Suit.Hearts,7}|{Depth(1) == 1,-5}|{float2(1, 0.5f)}|{255:X}" == "1,234.5| Hearts|True |(1, 0.5)|FF");
        int[] list = { 5, -1, 3, 0 };
        Array.Sort(list);
        Array.Copy(list, 0, list, 1, 3);
        Assert(list[0] == -1 && list[1] == -1 && list[3] == 3);
        Array.Fill(list, 7);
        Assert(list[3] == 7);
    }
}
