/// Reads the project's data files, and writes files among the run's results.
public static class File
{
    public static bool Exists(string path) => _Host.ReadFile(path) != null;
    public static byte[] ReadAllBytes(string path) => _Host.ReadFile(path) ?? throw new FileNotFoundException($"the project has no file '{path}'");
    public static string ReadAllText(string path) => _Host.DecodeText(ReadAllBytes(path));
    public static IEnumerable<string> ReadLines(string path) => ReadAllLines(path);
    public static void WriteAllBytes(string path, byte[] bytes) => _Host.WriteFile(path, bytes);
    public static void WriteAllText(string path, string text) => WriteAllBytes(path, _Host.EncodeText(text));
    public static void WriteAllLines(string path, IEnumerable<string> lines) => WriteAllText(path, Ended(lines));
    public static void AppendAllText(string path, string text) => WriteAllText(path, (Exists(path) ? ReadAllText(path) : "") + text);
    public static void AppendAllLines(string path, IEnumerable<string> lines) => AppendAllText(path, Ended(lines));

    public static string[] ReadAllLines(string path)
    {
        string[] lines = ReadAllText(path).Replace("\r\n", "\n").Split('\n', '\r');
        return lines[^1] == "" ? lines[..^1] : lines;
    }

    static string Ended(IEnumerable<string> lines)
    {
        var text = new StringBuilder();
        foreach (string line in lines) text.AppendLine(line);
        return text.ToString();
    }
}

/// The file is written by `Flush`, `Close`, or the end of a `using`.
public class StreamWriter : IDisposable
{
    readonly string path;
    readonly StringBuilder text;

    public StreamWriter(string path, bool append = false) => (this.path, text) = (path, new(append && File.Exists(path) ? File.ReadAllText(path) : ""));
    public void Write<T>(T value) => text.Append(value);
    public void WriteLine<T>(T value) => text.AppendLine($"{value}");
    public void WriteLine() => text.AppendLine();
    public void Flush() => File.WriteAllText(path, text.ToString());
    public void Close() => Flush();
    public void Dispose() => Flush();
}

/// A null string is empty here, so ask `EndOfStream` rather than compare a line with `null`.
public class StreamReader : IDisposable
{
    readonly string[] lines;
    int next;

    public StreamReader(string path) => lines = File.ReadAllLines(path);
    public bool EndOfStream => next == lines.Length;
    public string ReadLine() => EndOfStream ? null : lines[next++];
    public void Close() { }
    public void Dispose() { }
}

/// A folder is made when a file is written to it.
public static class Directory
{
    public static void CreateDirectory(string path) { }
}

public static class Path
{
    public static string Combine(params string[] parts) => string.Join("/", Array.FindAll(parts, part => part != ""));
    public static string GetFileName(string path) => path[(max(path.LastIndexOf('/'), path.LastIndexOf('\\')) + 1)..];
    public static string GetExtension(string path) => GetFileName(path) is var name && name.Contains('.') ? name[name.LastIndexOf('.')..] : "";
    public static string GetFileNameWithoutExtension(string path) => GetFileName(path)[..^GetExtension(path).Length];
    public static string ChangeExtension(string path, string extension) => $"{path[..^GetExtension(path).Length]}.{extension.TrimStart('.')}";
}

static class _Images
{
    /// Writes it as a PNG file.
    public static void Save(this Image image, string path)
    {
        if (!path.EndsWith(".png", StringComparison.OrdinalIgnoreCase)) throw new NotSupportedException($"an image is saved as a .png, which '{path}' is not");
        File.WriteAllBytes(path, _Host.EncodePng(image));
    }
}
