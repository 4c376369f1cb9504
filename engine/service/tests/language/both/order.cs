int trace;
int[] cells = new int[4];

int Note(int digit) { trace = trace * 10 + digit; return digit; }
bool Yes(int digit) => Note(digit) > 0;
int Minus(int a, int b = 100) => a - b;
static int Bump(ref int value) => ++value;

void Check(int one)
{
    int i = one;
    Assert(i++ + i++ * 10 == 21 && i == 3);
    Assert(i + (i = 5) + i == 13);
    i += i++ + ++i;
    Assert(i == 17);
    i = 0;
    cells[i++] = cells[i++] = i;
    Assert(cells[0] == 2 && cells[1] == 2);
    cells[i++] += i;
    Assert(cells[2] == 3 && i == 3);
    i = 0;
    cells[i] = Bump(ref i) + 10;
    Assert(cells[0] == 11 && i + Bump(ref i) == 3);

    trace = 0;
    cells[Note(1)] += Note(2) * Note(3);
    Assert(trace == 123 && cells[1] == 8);
    trace = 0;
    bool lazy = !Yes(1) && Yes(2) || Yes(3) || Yes(4);
    int chosen = Yes(5) ? Note(6) : Note(7);
    Assert(lazy && chosen == 6 && trace == 1356);
    trace = 0;
    Assert(Minus(b: Note(1), a: Note(2)) == 1 && Minus(one) == -99 && trace == 12);
    trace = 1;
    Assert(trace + Note(2) + trace == 15);
    trace = 0;
    while (Note(1) + trace < 100) Note(2);
    Assert(trace == 121);

    int a = one, b = 2;
    (a, b) = (b, a + b);
    (cells[0], cells[a]) = (cells[a], cells[0]);
    Assert(a == 2 && b == 3 && cells[0] == 3 && cells[2] == 11);
}
