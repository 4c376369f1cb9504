/// Measures a run by the real clock, and waits for the GPU to do so. In the debugger and in Check it counts steps.
public class Stopwatch
{
    public const long Frequency = 10_000_000;
    double started, earlier;

    public static Stopwatch StartNew() { var watch = new Stopwatch(); watch.Start(); return watch; }
    public static long GetTimestamp() => TimeSpan.FromMilliseconds(_Host.Milliseconds()).Ticks;
    public bool IsRunning { get; private set; }
    public TimeSpan Elapsed => TimeSpan.FromMilliseconds(Milliseconds);
    public long ElapsedMilliseconds => (long)Milliseconds;
    public long ElapsedTicks => Elapsed.Ticks;
    public void Start() { if (!IsRunning) (started, IsRunning) = (_Host.Milliseconds(), true); }
    public void Stop() => (earlier, IsRunning) = (Milliseconds, false);
    public void Reset() => (earlier, IsRunning) = (0, false);
    public void Restart() { Reset(); Start(); }

    double Milliseconds => earlier + (IsRunning ? _Host.Milliseconds() - started : 0);
}

/// A length of time, in ticks of 100 ns.
public readonly record struct TimeSpan(long Ticks)
{
    public static TimeSpan Zero => default;
    public static TimeSpan FromMilliseconds(double milliseconds) => new((long)(milliseconds * 1e4));
    public static TimeSpan FromSeconds(double seconds) => new((long)(seconds * 1e7));
    public double TotalMicroseconds => Ticks / 1e1;
    public double TotalMilliseconds => Ticks / 1e4;
    public double TotalSeconds => Ticks / 1e7;
    public double TotalMinutes => Ticks / 6e8;
    public int Milliseconds => (int)(Ticks / 10_000 % 1000);
    public int Seconds => (int)(Ticks / 10_000_000 % 60);
    public int Minutes => (int)(Ticks / 600_000_000 % 60);
    public static TimeSpan operator +(TimeSpan a, TimeSpan b) => new(a.Ticks + b.Ticks);
    public static TimeSpan operator -(TimeSpan a, TimeSpan b) => new(a.Ticks - b.Ticks);
    public static bool operator <(TimeSpan a, TimeSpan b) => a.Ticks < b.Ticks;
    public static bool operator >(TimeSpan a, TimeSpan b) => a.Ticks > b.Ticks;

    public override string ToString()
    {
        var size = new TimeSpan(abs(Ticks));
        string fraction = size.Ticks % 10_000_000 == 0 ? "" : $".{size.Ticks % 10_000_000:D7}";
        return $"{(Ticks < 0 ? "-" : "")}{size.Ticks / 36_000_000_000:D2}:{size.Minutes:D2}:{size.Seconds:D2}{fraction}";
    }
}
