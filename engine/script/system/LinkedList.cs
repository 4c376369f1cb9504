/// An item of a `LinkedList`.
public class LinkedListNode<T>
{
    public LinkedListNode(T value) => Value = value;
    public T Value;
    public LinkedListNode<T> Previous { get; internal set; }
    public LinkedListNode<T> Next { get; internal set; }
    public LinkedList<T> List { get; internal set; }
}

/// A list that is linked both ways, for the CPU.
public class LinkedList<T> : IReadOnlyCollection<T>
{
    public LinkedList() { }
    public LinkedList(IEnumerable<T> first) { foreach (var item in first) AddLast(item); }
    public int Count { get; private set; }
    public LinkedListNode<T> First { get; private set; }
    public LinkedListNode<T> Last { get; private set; }
    public LinkedListNode<T> AddFirst(T value) => Link(null, new(value), First);
    public LinkedListNode<T> AddLast(T value) => Link(Last, new(value), null);
    public void AddFirst(LinkedListNode<T> node) => Link(null, node, First);
    public void AddLast(LinkedListNode<T> node) => Link(Last, node, null);
    public LinkedListNode<T> AddAfter(LinkedListNode<T> node, T value) => Link(Own(node), new(value), node.Next);
    public LinkedListNode<T> AddBefore(LinkedListNode<T> node, T value) => Link(Own(node).Previous, new(value), node);
    public void RemoveFirst() => Remove(First);
    public void RemoveLast() => Remove(Last);
    public void Clear() { while (Count > 0) RemoveLast(); }
    public bool Contains(T value) => Find(value) != null;
    public IEnumerator<T> GetEnumerator() { for (var node = First; node != null; node = node.Next) yield return node.Value; }

    public LinkedListNode<T> Find(T value)
    {
        var node = First;
        while (node != null && !node.Value.Equals(value)) node = node.Next;
        return node;
    }

    public bool Remove(T value)
    {
        var node = Find(value);
        if (node != null) Remove(node);
        return node != null;
    }

    public void Remove(LinkedListNode<T> node)
    {
        Join(Own(node).Previous, node.Next);
        node.Previous = node.Next = null;
        node.List = null;
        Count--;
    }

    LinkedListNode<T> Own(LinkedListNode<T> node)
    {
        if (node == null || node.List != this) throw new InvalidOperationException("The list is empty, or the node is not in it.");
        return node;
    }

    LinkedListNode<T> Link(LinkedListNode<T> before, LinkedListNode<T> node, LinkedListNode<T> after)
    {
        if (node.List != null) throw new InvalidOperationException("The node is already in a list.");
        Join(before, node);
        Join(node, after);
        node.List = this;
        Count++;
        return node;
    }

    void Join(LinkedListNode<T> before, LinkedListNode<T> after)
    {
        if (before == null) First = after; else before.Next = after;
        if (after == null) Last = before; else after.Previous = before;
    }
}
