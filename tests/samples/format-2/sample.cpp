// The program whose data lies beside this file. It was run plain, under a label, and so that it dies.
#include <cstdlib>

inline int never_used(int n)
{
    return n > 0 ? n : -n;
}

template <class T> T twice(T value)
{
    if constexpr (sizeof(T) > 4)
        return value + value;
    return 2 * value;
}

struct Counter {
    int start = std::rand() % 1;
};

int main(int argc, char **)
{
    int sum = Counter().start;
    for (int i = 0; i < 5 * argc; i++)
        if (i % 3 and i % 2)
            sum += twice(i);
    if (argc > 2)
        std::abort();
    return sum < 0;
}
