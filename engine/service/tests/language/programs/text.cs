using System;
using System.Collections.Generic;
using System.Linq;
using static System.Math;

namespace Demo.Text;

public class Text : Script
{
    enum Color { Red, Green }
    struct Money { public int cents; public override string ToString() => $"${cents / 100.0:F2}"; }
    class Node { public int value; public Node next; public int Length() => next == null ? 1 : 1 + next.Length(); }

    static long Factorial(int n) => n < 2 ? 1 : n * Factorial(n - 1);
    static int Sum(params int[] items) => items.Sum();

    [Kernel] void Speak(uint i) { if (i == 1) Print($"thread {i} has {i * 0.5f:F2}, {Color.Green} and " + (i > 0)); }

    void Start()
    {
        double third = 1.0 / 3;
        Print($"{third} {1f / 3} {Factorial(20):N0} {255:X4} {0.256:P1} |{42,5}|{"ab",-4}| {{}}"); // 0.3333333333333333 0.33333334 2,432,902,008,176,640,000 00FF 25.6% |   42|ab  | {}
        Print("a" + 1 + 2 + ' ' + (1 + 2) + " " + true + " " + Color.Red + " " + new Money { cents = 1250 }); // a12 3 True Red $12.50
        Console.WriteLine("{0} of {1:F1}", 3, Sqrt(16) * PI); // 3 of 12.6
        Print((1, 2.5f), Sum(1, 2, 3), Sum(), nameof(Start), @"c:\a""b"); // (1, 2.5) 6 0 Start c:\a"b
        Dispatch(Speak, 2); // thread 1 has 0.50, Green and True

        string text = " Hello, World ".Trim();
        text += '!';
        Print(text.Length, text[0], text[^1], text[7..12].ToUpper(), text.IndexOf("o", 5), text.Replace("l", ""), text.StartsWith("He")); // 13 H ! WORLD 8 Heo, Word! True
        Print(string.Join("|", "a,b,,c".Split(',')), new string('#', 3), 7.ToString().PadLeft(3, '0'), 1.5f.ToString("0.00")); // a|b||c ### 007 1.50
        switch (text) { case "x": Print("no"); break; case "Hello, World!": Print("matched"); break; } // matched

        var list = new List<int> { 3, 1, 2 };
        list.Add(5);
        list.Sort();
        list[0] += 10;
        list.Remove(2);
        Print(string.Join(", ", list), list.Count, list.Max()); // 11, 3, 5 3 11
        var ages = new Dictionary<string, int> { { "a", 1 } };
        for (int i = 0; i < 100; i++) ages[$"k{i % 40}"] = i;
        ages["a"]++;
        ages.Remove("k0");
        int total = 0;
        foreach (var (key, age) in ages) total += age;
        Print(ages.Count, ages["a"], ages["k39"], ages.ContainsKey("k0"), total); // 40 2 79 False 3102
        var queue = new Queue<int2>();
        for (int i = 0; i < 100; i++) queue.Enqueue(int2(i, 0));
        while (queue.Count > 1) queue.Dequeue();
        Print(queue.Peek().x, new Node { next = new Node() }.Length(), new System.Text.StringBuilder().Append(1).Append("x")); // 99 2 1x

        int[] numbers = [5, 3, 9, 1], other = numbers, copy = (int[])numbers.Clone();
        int[][] jagged = { new[] { 1 }, new int[3] };
        Array.Sort(numbers);
        Array.Reverse(copy);
        Array.Resize(ref copy, 5);
        Array.Copy(numbers, 2, jagged[1], 0, 2);
        Print(string.Join(" ", other), "/", string.Join(" ", copy), "/", string.Join(" ", jagged[1]), numbers.Average()); // 1 3 5 9 / 1 9 3 5 0 / 5 9 0 4.5
        float[] missing = null;
        missing ??= new float[2];
        var random = new Random(7);
        Print(missing.Length, random.Next(10) == new Random(7).Next(10), random.NextDouble() < 1, ulong.MaxValue); // 2 True True 18446744073709551615
    }
}
