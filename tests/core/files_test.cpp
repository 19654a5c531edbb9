#include <fstream>

#include "support/support.hpp"
#include "wsol/core/settings.hpp"

namespace wsol::test {

TEST(Files, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
  const TemporaryFolder folder;
  write_file(folder / "new/a.txt", "first");
  const auto fail_halfway = [](const fs::path& temporary) {
    EXPECT_TRUE(is_unpublished(temporary));
    std::ofstream(temporary) << "sec";
    throw Error("disk full");
  };
  EXPECT_THROW(publish(folder / "new/a.txt", fail_halfway), Error);
  EXPECT_EQ(read_file(folder / "new/a.txt"), "first");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "new"), {}), 1);
}

TEST(Files, ErrorsNameTheFile) {
  const TemporaryFolder folder;
  EXPECT_THAT(input_error([&] { read_file(folder / "absent"); }), HasSubstr("absent: No such file"));
  EXPECT_THAT(input_error([&] { read_file(folder.path()); }), HasSubstr("Is a directory"));
  write_file(folder / "wide.txt", std::string("\xFF\xFEx\0", 4));
  EXPECT_THAT(input_error([&] { read_text(folder / "wide.txt"); }), HasSubstr("wide.txt is UTF-16"));
}

TEST(SettingsFile, ReadsWhatEditorsSaveAndKeepsAHashInAValue) {
  const TemporaryFolder folder;
  write_file(folder / "a.ini",
             "\xEF\xBB\xBFlr=0.1\r\n\r\n# note\r\n  root = data#2 \r\nempty =\r\n[CUB]\r\nepochs = 5");
  const Settings expected{{"lr", "0.1"}, {"root", "data#2"}, {"empty", ""}, {"CUB.epochs", "5"}};
  EXPECT_EQ(read_settings(folder / "a.ini"), expected);
  EXPECT_EQ(parse_settings(format_settings(expected), "text"), expected);
  write_file(folder / "mac.ini", "# note\rlr = 0.1\r");
  EXPECT_EQ(read_settings(folder / "mac.ini"), (Settings{{"lr", "0.1"}}));
  EXPECT_THAT(input_error([] { parse_settings("a = 1\na = 2", "b.ini"); }), HasSubstr("b.ini:2: duplicate"));
}

}  // namespace wsol::test
