#include "driver.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/random.hpp"

namespace wsol::fuzz {
namespace {

const std::vector<std::string> awkward_numbers = {"0",     "1",          "-1",         "8192",
                                                  "65536", "2147483647", "4294967296", "18446744073709551615",
                                                  "1e309", "nan",        "0.5",        "99999999999999999999999"};

void mutate(std::string& bytes, const Target& target, RandomStream& random) {
  const auto pick = [&](const std::vector<std::string>& choices) { return choices[random.below(std::ssize(choices))]; };
  // Headers come first, and are where readers go wrong.
  const auto reach = random.chance(0.5) ? std::min<std::int64_t>(std::ssize(bytes), 128) : std::ssize(bytes);
  const auto at = random.below(reach + 1);
  const auto length = random.below(9);
  switch (random.below(8)) {
    case 0:
      bytes.replace(at, 1, 1, static_cast<char>(random.bits()));
      break;
    case 1:
      bytes.replace(at, length, length, random.chance(0.5) ? '\xFF' : '\0');
      break;
    case 2:
      bytes.erase(at, random.chance(0.3) ? std::string::npos : length);
      break;
    case 3: {
      const auto other = pick(target.samples);
      bytes.insert(at, other.substr(random.below(std::ssize(other) + 1), 8 * length));
      break;
    }
    case 4:
    case 5: {
      constexpr const char* digits = "0123456789";
      const auto start = std::min(bytes.find_first_of(digits, at), bytes.size());
      bytes.replace(start, bytes.find_first_not_of(digits, start) - start, pick(awkward_numbers));
      break;
    }
    default: {
      const auto word = pick(target.words.empty() ? awkward_numbers : target.words);
      bytes.replace(at, random.chance(0.5) ? word.size() : 0, word);
    }
  }
}

}  // namespace

int run(int argc, char** argv, const Target& target) {
  const int rounds = argc > 1 ? std::stoi(argv[1]) : target.rounds;
  const int seed = argc > 2 ? std::stoi(argv[2]) : 0;
  auto folder = (fs::temp_directory_path() / "wsol-fuzz-XXXXXX").string();
  if (::mkdtemp(folder.data()) == nullptr) throw Error("cannot create {}", folder);
  const auto file = fs::path(folder) / target.file_name;
  log::info("If this fails, the input is {}", file);
  const auto read = [&](const std::string& bytes) {
    fs::remove(file);  // Some file systems sync a file that is truncated and rewritten.
    std::ofstream(file, std::ios::binary) << bytes;
    target.read(file);
  };

  std::ranges::for_each(target.samples, read);
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    RandomStream random(seed, "fuzz", {round});
    auto bytes = target.samples[random.below(std::ssize(target.samples))];
    for (auto mutations = 1 + random.below(3); mutations > 0; --mutations) mutate(bytes, target, random);
    try {
      read(bytes);
    } catch (const InputError&) {
      ++refused;
    }
  }
  fs::remove_all(folder);
  log::info("{} of {} mutations were refused", refused, rounds);
  return refused > 0 && refused < rounds ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace wsol::fuzz

/// OpenCV starts LLVM's OpenMP runtime before main, which on some Intel processors loses a block as it maps the cores.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): LeakSanitizer looks for this name.
extern "C" const char* __lsan_default_suppressions() { return "leak:___kmp_allocate_align"; }
