// A loop that is not parallel
// Topic: Bugs
// Each turn of this running total needs the turn before, so the directive makes it a
// race. Press Check.

// Delete the directive to mend it.
public class CarriedDependence : Script
{
    [Plot] public int[] totals = new int[128];

    void Start()
    {
        for (int i = 0; i < totals.Length; i++) totals[i] = 1 + i % 7;

        #pragma acc parallel loop
        for (int i = 1; i < totals.Length; i++)
            totals[i] += totals[i - 1];

        Print($"The total should be 507, and is {totals[127]}");
    }
}
