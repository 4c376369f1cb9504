// .NET's library, and exceptions.

[Flags] enum Access { None = 0, Read = 1, Write = 2 }
record Entry(string Name);
class Refusal(string why, int code) : Exception(why) { public int Code => code; }

class SystemLibrary : Script
{
    string trail = "";

    int Share(int among)
    {
        try { return among >= 0 ? 12 / among : throw new Refusal("negative", among); }
        finally { trail += among; }
    }

    string Outcome(Func<int> attempt)
    {
        try { return $"{attempt()}"; }
        catch (Refusal refusal) when (refusal.Code < -1) { return "far too " + refusal.Message; }
        catch (Exception other) { return other.GetType().Name; }
    }

    static Entry Find(int key) => key == 1 ? new("one") : null;
    static T Same<T>(T value) => value;
    static bool Both(bool one, bool other) => one && other;

    void Start()
    {
        Print(Outcome(() => Share(4)), Outcome(() => Share(-2)), Outcome(() => Share(-1)), trail); // 3 far too negative Refusal 4-2-1
        int[] none = null, one = { 1 };
        Print(Outcome(() => Share(0)), Outcome(() => none[0])); // DivideByZeroException NullReferenceException
        Print(Outcome(() => one[1]), Outcome(() => int.Parse("1x"))); // IndexOutOfRangeException FormatException

        string[] words = """
            pear fig
            plum kiwi apple
            """.Split(' ', '\n');
        var groups = from word in words group word by word.Length into same orderby same.Key select $"{same.Key}:{same.Count()}";
        Print(string.Join(" ", groups), words.OrderBy(word => word).First(), words.MaxBy(word => word[1])); // 3:1 4:3 5:1 apple apple

        var queue = new PriorityQueue<string, double>();
        foreach (var (word, rank) in words.Zip(new[] { 3, 0.5, 2, 9, 1 })) queue.Enqueue(word, rank);
        Print(queue.Dequeue(), queue.Dequeue(), queue.Count); // fig apple 3

        Print(double.Parse("1.5e3"), Convert.ToInt32("ff", 16), Enum.Parse<Access>("Write"), Access.Read | Access.Write); // 1500 255 Write Read, Write
        Print((new Complex(1, 2) * new Complex(3, 4)).Real, (Half)6.755f, $"{-0.125:0}", 2.5.ToString("F0")); // -5 6.754 -0 2
        Print($"{(short)-2:x} {(sbyte)-1:X}", Same(1e300)); // fffe FF 1E+300
        int a = 1, b = 2, c = 4, d = 3;
        Console.Write("no ");
        Console.Write(Both(a < b, c > d) ? "template\n" : "comparison\n"); // no template

        var view = Matrix4x4.CreateLookAt(new Vector3(5, 0, 0), Vector3.Zero, Vector3.UnitY);
        Matrix4x4.Invert(view * Matrix4x4.CreateScale(2), out var back);
        Print(Vector3.Transform(new Vector3(0, 1, -2), view), Vector3.Transform(Vector3.Zero, back).X); // (2, 1, -5) 5
        Print(BitConverter.GetBytes(1f)[3], BitConverter.ToInt16([0, 254, 255], 1), new BitArray(40) { [33] = true }[33]); // 63 -2 True
        Print(Find(0)?.Name ?? "none", Find(1) == new Entry("one"), Enum.TryParse("Read", out Access access), access); // none True True Read

        File.WriteAllLines("out/words.txt", words[..2]);
        Print(File.ReadAllLines("out/../out/words.txt")[1], File.Exists("words.txt")); // fig False
    }
}
