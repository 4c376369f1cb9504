// Neural network
// Topic: Algorithms
// A list of layers learns to tell two spirals apart, by backpropagation and Adam. Each layer owns its arrays
// and its kernels.

// A batch is a matrix with a row for each sample.
interface ILayer
{
    float[,] Forward(float[,] input);

    // Takes the slope of the loss for each output of the last `Forward`, and gives it for each input.
    float[,] Backward(float[,] slopes);

    void Learn(float rate) { }
}

static class Batch
{
    // A thread for each number: x is the column.
    public static int2 Threads(this float[,] batch) => int2(batch.GetLength(1), batch.GetLength(0));
}

class Dense : ILayer
{
    readonly int inputs;
    // The last row of each is the biases'.
    readonly float[,] weights, gradient, mean, meanSquare;
    readonly float[,] output, inputSlopes;
    float[,] input;
    int updates;

    public Dense(int inputs, int outputs, int samples, float spread, ref Rng random)
    {
        this.inputs = inputs;
        weights = new float[inputs + 1, outputs];
        gradient = new float[inputs + 1, outputs];
        mean = new float[inputs + 1, outputs];
        meanSquare = new float[inputs + 1, outputs];
        output = new float[samples, outputs];
        inputSlopes = new float[samples, inputs];
        for (int i = 0; i <= inputs; i++)
            for (int o = 0; o < outputs; o++)
                weights[i, o] = random.Uniform(-spread, spread);
    }

    [Kernel]
    void Multiply(int2 id)
    {
        float sum = weights[inputs, id.x];
        for (int i = 0; i < inputs; i++) sum += input[id.y, i] * weights[i, id.x];
        output[id.y, id.x] = sum;
    }

    [Kernel]
    void BlameInputs(int2 id, float[,] slopes)
    {
        float sum = 0;
        for (int o = 0; o < slopes.GetLength(1); o++) sum += slopes[id.y, o] * weights[id.x, o];
        inputSlopes[id.y, id.x] = sum;
    }

    [Kernel]
    void BlameWeights(int2 id, float[,] slopes)
    {
        float sum = 0;
        for (int sample = 0; sample < slopes.GetLength(0); sample++)
            sum += slopes[sample, id.x] * (id.y == inputs ? 1 : input[sample, id.y]);
        gradient[id.y, id.x] = sum;
    }

    // Each weight moves by its gradient's running mean, over the root of its running mean square.
    [Kernel]
    void Adam(int2 id, float rate)
    {
        var (i, o) = (id.y, id.x);
        mean[i, o] = lerp(mean[i, o], gradient[i, o], 0.1f);
        meanSquare[i, o] = lerp(meanSquare[i, o], gradient[i, o] * gradient[i, o], 0.01f);
        weights[i, o] -= rate * mean[i, o] / (sqrt(meanSquare[i, o]) + 1e-8f);
    }

    public float[,] Forward(float[,] input)
    {
        this.input = input;
        Dispatch(Multiply, output.Threads());
        return output;
    }

    public float[,] Backward(float[,] slopes)
    {
        Dispatch(BlameWeights, gradient.Threads(), slopes);
        Dispatch(BlameInputs, inputSlopes.Threads(), slopes);
        return inputSlopes;
    }

    public void Learn(float rate)
    {
        // Both means start at zero, so at first they are too small.
        updates++;
        Dispatch(Adam, weights.Threads(), rate * sqrt(1 - pow(0.99f, updates)) / (1 - pow(0.9f, updates)));
    }
}

class Tanh(int width, int samples) : ILayer
{
    readonly float[,] output = new float[samples, width], inputSlopes = new float[samples, width];

    [Kernel] void Squash(int2 id, float[,] input) => output[id.y, id.x] = tanh(clamp(input[id.y, id.x], -10, 10));

    [Kernel]
    void Blame(int2 id, float[,] slopes) =>
        inputSlopes[id.y, id.x] = slopes[id.y, id.x] * (1 - output[id.y, id.x] * output[id.y, id.x]);

    public float[,] Forward(float[,] input)
    {
        Dispatch(Squash, output.Threads(), input);
        return output;
    }

    public float[,] Backward(float[,] slopes)
    {
        Dispatch(Blame, output.Threads(), slopes);
        return inputSlopes;
    }
}

public class Spirals : Script
{
    const int Samples = 256, Side = 64;

    [Group("Problem"), Label("Turns"), Range(0.5f, 2.5f), OnChange(Start)] public float turns = 1.5f;
    [Group("Network"), Label("Hidden layers"), Range(1, 4), OnChange(Start)] public int depth = 2;
    [Group("Network"), Label("Their width"), Range(2, 64), OnChange(Start)] public int width = 12;
    [Group("Training"), Label("Learning rate"), Range(0.001f, 0.1f), Log] public float rate = 0.03f;
    [Group("Training"), Label("Steps a frame"), Range(1, 50)] public int steps = 4;
    [Group("Training"), Label("Mean squared error"), Format("F4"), ReadOnly] public float loss;

    Image picture = new(Side, Side);
    [Label("Mean squared error"), Plot("frame")] List<float> losses;

    List<ILayer> layers;
    float[,] points, slopes, pixels;
    float[] squares;

    // The two spirals take turns in the batch.
    static float Label(int sample) => sample % 2 == 0 ? 1 : -1;

    float[,] Predict(float[,] batch) => layers.Aggregate(batch, (input, layer) => layer.Forward(input));

    [Kernel]
    void Compare(int sample, float[,] answers)
    {
        float error = answers[sample, 0] - Label(sample);
        squares[sample] = error * error;
        slopes[sample, 0] = 2 * error / Samples;
    }

    void Train()
    {
        Dispatch(Compare, Samples, Predict(points));
        float[,] blame = slopes;
        for (int i = layers.Count - 1; i >= 0; i--) blame = layers[i].Backward(blame);
        layers.ForEach(layer => layer.Learn(rate));
    }

    // The picture goes through the network as batches of the size that it is built for.
    static int2 Pixel(int index) => int2(index % Side, index / Side);

    [Kernel]
    void Locate(int sample, int first)
    {
        float2 at = ((float2)Pixel(first + sample) + 0.5f) / Side * 2 - 1;
        (pixels[sample, 0], pixels[sample, 1]) = (at.x, at.y);
    }

    static float3 Colour(float answer) => lerp(float3(0.2f, 0.5f, 1), float3(1, 0.6f, 0.15f), 0.5f + 0.5f * answer);

    [Kernel]
    void Shade(int sample, int first, float[,] answers) =>
        picture[Pixel(first + sample)] = float4(0.55f * Colour(answers[sample, 0]), 1);

    // One thread does them all, since two points may share a pixel.
    [Kernel(1)]
    void MarkPoints(int thread)
    {
        for (int sample = 0; sample < Samples; sample++)
        {
            float2 at = float2(points[sample, 0], points[sample, 1]);
            picture[(int2)((at + 1) / 2 * Side)] = float4(Colour(Label(sample)), 1);
        }
    }

    void Report()
    {
        loss = squares.Average();
        losses.Add(loss);
        for (int first = 0; first < Side * Side; first += Samples)
        {
            Dispatch(Locate, Samples, first);
            Dispatch(Shade, Samples, first, Predict(pixels));
        }
        Dispatch(MarkPoints, 1);
    }

    void Start()
    {
        points = new float[Samples, 2];
        for (int sample = 0; sample < Samples; sample++)
        {
            float along = sqrt((sample / 2 + 1f) / (Samples / 2));
            float radius = 0.95f * along * Label(sample), angle = MathF.Tau * turns * along;
            (points[sample, 0], points[sample, 1]) = (radius * cos(angle), radius * sin(angle));
        }
        pixels = new float[Samples, 2];
        slopes = new float[Samples, 1];
        squares = new float[Samples];
        losses = new();

        var random = new Rng(seed: 1, stream: 0);
        int[] widths = [2, .. Enumerable.Repeat(width, depth), 1];
        layers = new();
        foreach (var (inputs, outputs) in widths.Zip(widths.Skip(1)))
        {
            // Wide first weights give the network sharp folds to start from.
            float spread = layers.Count == 0 ? 2.5f : rsqrt(inputs);
            layers.Add(new Dense(inputs, outputs, Samples, spread, ref random));
            layers.Add(new Tanh(outputs, Samples));
        }
        Dispatch(Compare, Samples, Predict(points));
        Report();
    }

    void Update()
    {
        for (int i = 0; i < steps; i++) Train();
        Report();
    }
}
