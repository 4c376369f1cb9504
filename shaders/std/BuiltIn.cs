// The built-ins that are written in this library are extension methods of this type. The compiler calls them, with a
// script's own arguments after it.
enum _BuiltIn { Receiver }
