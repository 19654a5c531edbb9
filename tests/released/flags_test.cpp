// Every flag in the first release's --help is still taken, with every choice that it listed.
#include <regex>

#include "support/support.hpp"
#include "wsol/core/text.hpp"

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

class ReleasedFlags : public ::testing::TestWithParam<std::string> {};

TEST_P(ReleasedFlags, AreStillTaken) {
  const auto released =
      flag_descriptions(read_file(source_folder() / "tests/released/0.1/help" / (GetParam() + ".txt")));
  ASSERT_FALSE(released.empty());
  const auto command = std::regex_replace(GetParam(), std::regex("\\."), " ");
  const TemporaryFolder folder;

  // Flags are looked up in order, so the complaint is about the last only if all the others are known.
  auto line = command + (released.contains("dataset_name") ? " --dataset=1" : "");
  for (const auto& [name, description] : released) line += fmt::format(" --{}=1", name);
  const auto [status, output] = run(folder.path(), line + " --never_released=1");
  EXPECT_EQ(status, 2);
  EXPECT_THAT(output, HasSubstr("unknown flag --never_released"));

  auto present = flag_descriptions(run_ok(folder.path(), command + " --help"));
  for (const auto& [name, description] : released) {
    EXPECT_THAT(listed_choices(present[name]), ::testing::IsSupersetOf(listed_choices(description))) << name;
  }
  if (released.contains("storage")) {
    EXPECT_THAT(listed_choices(released.at("storage")), ElementsAre("auto", "original", "resized"));
  }
}

INSTANTIATE_TEST_SUITE_P(Commands, ReleasedFlags,
                         ::testing::Values("wsol_dist.train", "wsol_dist.evaluate", "wsol_dist.sweep",
                                           "wsol_dist.compare", "wsol_dist.report", "wsol_data.fetch",
                                           "wsol_data.lists", "wsol_data.pack", "wsol_data.verify", "wsol_data.info",
                                           "wsol_data.demo"));

}  // namespace wsol::test
