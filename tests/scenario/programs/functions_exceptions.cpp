// Names that need demangling, and exceptions that pass through instrumented frames.
namespace geometry
{
template <typename Number> struct Square {
    Number side;

    Number area() const
    {
        return side * side;
    }
};
} // namespace geometry

static void descend(int depth)
{
    if (depth == 1)
        throw depth;
    if (depth > 1)
        descend(depth - 1);
}

static void attempt()
{
    try {
        descend(3);
    } catch (int) {
    }
}

int main()
{
    for (int i = 0; i < 10; i++)
        attempt();
    return geometry::Square<int>{0}.area();
}
