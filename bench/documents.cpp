// Builds, prints, parses and compares JSON with nlohmann's library, which is all templates. Arguments: records, rounds.
#include <nlohmann/json.hpp>

#include <cstdio>
#include <string>

namespace
{

nlohmann::json catalogue(int records, int edition)
{
    nlohmann::json books = nlohmann::json::array();
    for (int i = 0; i < records; i++)
        books.push_back({{"id", i},
                         {"title", "volume \"" + std::to_string(i % 97) + "\""},
                         {"price", 0.25 * (i % 400) + (i % 50 ? 0 : edition)},
                         {"tags", {"path", i % 3 == 0, nullptr}},
                         {"shelf", {{"row", i / 10}, {"place", i % 10}}}});
    return books;
}

} // namespace

int main(int count, char **arguments) // NOLINT(bugprone-exception-escape): a failure should end the benchmark.
{
    if (count != 3)
        return 2;
    const int records = std::stoi(arguments[1]);
    std::size_t total = 0;
    for (int round = std::stoi(arguments[2]); round--;) {
        const nlohmann::json books = catalogue(records, round);
        const nlohmann::json parsed = nlohmann::json::parse(books.dump(round % 2 ? 2 : -1));
        total += nlohmann::json::diff(parsed, catalogue(records, round + 1)).size();
        total += nlohmann::json::from_cbor(nlohmann::json::to_cbor(parsed)) == books ? 1 : 0;
    }
    std::printf("%zu\n", total);
}
