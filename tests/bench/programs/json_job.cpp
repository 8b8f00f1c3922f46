// json_job ROUNDS: nlohmann JSON builds a document, prints it, parses it and adds up its prices.
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

using nlohmann::json;

static json orders(int count)
{
    json list = json::array();
    for (int i = 0; i < count; i++)
        list.push_back({{"id", i},
                        {"name", "order " + std::to_string(i * 7919 % 1009)},
                        {"price", i * 31 % 977 / 4.0},
                        {"tags", {"new", "paid", i % 2 == 0}}});
    return list;
}

static double sum_of_prices(const json &list)
{
    double sum = 0;
    for (const json &order : list)
        sum += order["price"].get<double>();
    return sum;
}

int main(int argc, char **argv)
{
    double total = 0;
    for (long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1; rounds > 0; rounds--) {
        std::string text = orders(10000).dump(2);
        total += static_cast<double>(text.size()) + sum_of_prices(json::parse(text));
    }
    std::printf("%.2f\n", total);
}
