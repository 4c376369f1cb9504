/// What `throw` throws and `catch` catches, on the CPU.
public class Exception
{
    // The machine reads this as the first field.
    readonly string message;

    public Exception(string message = "An exception was thrown.", Exception inner = null) => (this.message, InnerException) = (message, inner);
    public virtual string Message => message;
    public Exception InnerException { get; }
    public override string ToString() => $"{this.GetType().Name}: {Message}";
}

public class ArgumentException : Exception
{
    public ArgumentException(string message = "A value is not valid.", string paramName = "")
        : base(paramName == "" ? message : $"{message} (Parameter '{paramName}')") => ParamName = paramName;
    public ArgumentException(string message, Exception inner) : base(message, inner) { }

    public string ParamName { get; }
}

public class ArgumentNullException : ArgumentException
{
    public ArgumentNullException(string paramName = "", string message = "Value cannot be null.") : base(message, paramName) { }

    public static void ThrowIfNull<T>(T value, string paramName = "") { if (value == null) throw new ArgumentNullException(paramName); }
}

public class ArgumentOutOfRangeException : ArgumentException
{
    public ArgumentOutOfRangeException(string paramName = "", string message = "Specified argument was out of the range of valid values.")
        : base(message, paramName) { }

    public static void ThrowIfNegative<T>(T value, string paramName = "") { if (value < 0) throw new ArgumentOutOfRangeException(paramName); }
    public static void ThrowIfNegativeOrZero<T>(T value, string paramName = "") { if (value <= 0) throw new ArgumentOutOfRangeException(paramName); }
}

public class InvalidOperationException : Exception
{
    public InvalidOperationException(string message = "The operation is not valid now.", Exception inner = null) : base(message, inner) { }
}

public class NotSupportedException : Exception
{
    public NotSupportedException(string message = "The operation is not supported.", Exception inner = null) : base(message, inner) { }
}

public class NotImplementedException : Exception
{
    public NotImplementedException(string message = "The operation is not implemented.", Exception inner = null) : base(message, inner) { }
}

public class FormatException : Exception
{
    public FormatException(string message = "The text has the wrong form.", Exception inner = null) : base(message, inner) { }
}

public class KeyNotFoundException : Exception
{
    public KeyNotFoundException(string message = "The key is not present.", Exception inner = null) : base(message, inner) { }
}

public class InvalidCastException : Exception
{
    public InvalidCastException(string message = "The cast is not valid.", Exception inner = null) : base(message, inner) { }
}

public class IndexOutOfRangeException : Exception
{
    public IndexOutOfRangeException(string message = "The index is outside the array.", Exception inner = null) : base(message, inner) { }
}

public class NullReferenceException : Exception
{
    public NullReferenceException(string message = "The reference is null.", Exception inner = null) : base(message, inner) { }
}

public class ArithmeticException : Exception
{
    public ArithmeticException(string message = "The arithmetic has failed.", Exception inner = null) : base(message, inner) { }
}

public class OverflowException : ArithmeticException
{
    public OverflowException(string message = "The number is out of range.", Exception inner = null) : base(message, inner) { }
}

public class DivideByZeroException : ArithmeticException
{
    public DivideByZeroException(string message = "Attempted to divide by zero.", Exception inner = null) : base(message, inner) { }
}

public class ApplicationException : Exception
{
    public ApplicationException(string message = "The application has failed.", Exception inner = null) : base(message, inner) { }
}

public class TimeoutException : Exception
{
    public TimeoutException(string message = "The time has run out.", Exception inner = null) : base(message, inner) { }
}

public class IOException : Exception
{
    public IOException(string message = "The file cannot be used.", Exception inner = null) : base(message, inner) { }
}

public class FileNotFoundException : IOException
{
    public FileNotFoundException(string message = "There is no such file.", Exception inner = null) : base(message, inner) { }
}

public class InvalidDataException : Exception
{
    public InvalidDataException(string message = "The data is not valid.", Exception inner = null) : base(message, inner) { }
}
