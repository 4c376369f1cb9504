// One field for each attribute and each kind of value.
public class Wind : Library
{
    [Range(0, 10)] public float gust = 1;
}

public class Everything : Script
{
    public enum Floor { None, Bounce }

    public struct Crate
    {
        [Label("weight"), Unit("kg")] public float mass;
        public bool fragile;
    }

    [Label("<img src=x onerror=alert(1)>"), Tooltip("<b>What it costs</b>"), Format("$#,##0.00")]
    public float price = 1234.5f;
    [Unit("mm"), Range(0, 1000), Key("Alt+L")] public float length = 25.4f;
    [Range(0, 100), Step(5), OnChange(Count)] public int stepped = 10;
    [Range(1, 1024), Pow2] public uint block = 64;
    [Range(1, 10000), Log] public float rate = 100;
    [Range(0, 10), NoSlider] public int plain = 3;
    [Key("F")] public Floor floor;
    [ShowIf(floor == Floor.Bounce)] public float spring = 0.5f;
    [Password] public string token = "";
    [Hidden] public int unseen;
    [Group("Look/Paint"), Color] public float3 tint = float3(1, 0, 0);
    [Group("Look")] public bool bright;
    [Group("Look")] public string title = "plain";
    public float2 at = float2(1, 2);
    public Crate crate;
    public Wind wind = new();
    [List] public int[] sizes = { 1, 2 };
    [Table] public Crate[] crates = { new Crate { mass = 5 }, new Crate { mass = 2 }, new Crate { mass = 9 } };
    [File] public float[] samples = { 0 };
    [Plot("time (s)"), Unit("m")] float[] curve = { 0, 1, 4, 9 };
    [Heatmap(2)] float[] heat = { 0, 1, 2, 3 };
    [ReadOnly] public int changes;
    [ReadOnly] public string seen = "";

    void Count() => changes++;

    // Writes down what the program itself sees.
    [Key("Ctrl+R")]
    public void Report()
    {
        float sum = 0;
        foreach (float it in samples) sum += it;
        seen = $"price={price} length={length} stepped={stepped} block={block} rate={rate} plain={plain} {floor} "
            + $"token={token == "hunter2-secret"} green={tint.y} bright={bright} title={title} y={at.y} mass={crate.mass} "
            + $"gust={wind.gust} sizes={sizes.Length}:{sizes[0]} second={crates[1].mass} sum={sum};";
    }
}
