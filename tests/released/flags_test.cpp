// Every flag in a release's --help is still taken, with every choice that it listed.
#include <regex>

#include "released.hpp"

namespace wsol::test {
namespace {

/// Each flag's description in a command's --help, as one line.
std::map<std::string, std::string> flag_descriptions(const std::string& help) {
  const auto unwrapped = std::regex_replace(help, std::regex(" *\n {8,}"), " ");
  const std::regex entry("\n  --(\\w+) +(.*)");
  std::map<std::string, std::string> descriptions;
  for (std::sregex_iterator match(unwrapped.begin(), unwrapped.end(), entry), end; match != end; ++match) {
    descriptions[(*match)[1]] = (*match)[2];
  }
  return descriptions;
}

/// --help prints the list against which a value is checked, after a colon and before the default.
std::vector<std::string> listed_choices(const std::string& description) {
  std::smatch match;
  if (!std::regex_search(description, match, std::regex(R"(: ([\w+]+(, [\w+]+)*)( \[.*\])?$)"))) return {};
  return split_words(match.str(1));
}

}  // namespace

class ReleasedFlags : public Released, public ::testing::WithParamInterface<std::string> {};

TEST_P(ReleasedFlags, AreStillTaken) {
  unpack_defaults(GetParam());
  int flags = 0;
  int choices = 0;
  for (const auto& help : fs::directory_iterator(folder / "help")) {
    const auto command = std::regex_replace(help.path().stem().string(), std::regex("\\."), " ");
    SCOPED_TRACE(command);
    const auto released = flag_descriptions(read_file(help));
    if (released.empty()) continue;

    // Flags are looked up in order, so the complaint is about the last only if all the others are known.
    auto line = command + (released.contains("dataset_name") ? " --dataset=1" : "");
    for (const auto& [name, description] : released) line += fmt::format(" --{}=1", name);
    EXPECT_THAT(refusal(line + " --never_released=1"), HasSubstr("unknown flag --never_released"));

    auto present = flag_descriptions(run_ok(command + " --help"));
    for (const auto& [name, description] : released) {
      const auto listed = listed_choices(description);
      EXPECT_THAT(listed_choices(present[name]), ::testing::IsSupersetOf(listed)) << name;
      ++flags;
      choices += static_cast<int>(listed.size());
    }
  }
  EXPECT_GT(flags, 250) << "the help was misread";
  EXPECT_GT(choices, 100) << "the help was misread";
}

INSTANTIATE_TEST_SUITE_P(Releases, ReleasedFlags, ::testing::ValuesIn(released_commits()),
                         [](const auto& commit) { return commit.param; });

}  // namespace wsol::test
