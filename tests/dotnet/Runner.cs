// What .NET needs to run the generated programs: their base class, and a `Main` that calls each case.

using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;

public class Script
{
    public static void Print(params object[] values) => Console.WriteLine(string.Join(" ", values));

    // Without this, an array of strings would be taken for the list of values.
    public static void Print(object value) => Console.WriteLine(value);
}

static class Runner
{
    static void Main()
    {
        // Scripts write percentages as in the United States, with no space before the sign.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.PercentPositivePattern = culture.NumberFormat.PercentNegativePattern = 1;
        CultureInfo.CurrentCulture = culture;

        using var output = new StreamWriter(Console.OpenStandardOutput());
        Console.SetOut(output);
        foreach (Type program in typeof(Script).Assembly.GetTypes().Where(type => type.BaseType == typeof(Script)))
        {
            Console.WriteLine($"program #{program.Namespace}");
            var cases = program.GetMethods(BindingFlags.Static | BindingFlags.NonPublic)
                .Where(method => method.Name.StartsWith("Case"))
                .OrderBy(method => method.MetadataToken);
            foreach (MethodInfo method in cases)
            {
                try
                {
                    method.Invoke(null, null);
                }
                catch (TargetInvocationException thrown)
                {
                    Console.WriteLine($"thrown #{thrown.InnerException.GetType().Name}");
                }
            }
        }
    }
}
