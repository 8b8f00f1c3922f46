// Templates, whose symbols hold a return type, among calls into the standard library.
#include <algorithm>
#include <vector>

namespace
{
template <typename T> std::vector<T> sorted(std::vector<T> items)
{
    std::sort(items.begin(), items.end());
    return items;
}
} // namespace

template <typename T> struct Box {
    T value;
};

template <typename T> bool operator<(Box<T> a, Box<T> b)
{
    return a.value < b.value;
}

static int twice(int n)
{
    return 2 * n;
}

template <typename T> T (*chosen(T))(T)
{
    return twice;
}

int main()
{
    auto same = [](auto n) { return n; };
    int least = sorted(std::vector<int>{2, 0, 1})[0];
    return Box<int>{1} < Box<int>{chosen(0)(same(least))};
}
