/// A key for `Keyboard.IsDown`, by its place on a US keyboard: `W`, `A`, `S` and `D` lie together on every layout.
public enum Key
{
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z, Digit0, Digit1, Digit2,
    Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Left, Right, Up, Down, Space, Enter, Escape,
    Backspace, Delete, LeftShift, RightShift, Home, End, PageUp, PageDown, Minus, Equal, Comma, Period,
    Slash, Semicolon, LeftBracket, RightBracket,
}

static class _Keyboard
{
    public static bool IsDown(this _BuiltIn builtIn, uint2 down, Key key) => Has(down, (uint)key);

    public static bool WasPressed(this _BuiltIn builtIn, uint2 pressed, Key key) => Has(pressed, (uint)key);

    static bool Has(uint2 keys, uint bit) => bit < 64 && (((bit < 32 ? keys.x : keys.y) >> (int)(bit % 32)) & 1) == 1;
}
