#include "support/support.hpp"
#include "wsol/core/delimited.hpp"
#include "wsol/core/json.hpp"
#include "wsol/core/settings.hpp"

namespace wsol::test {
namespace {

using Rows = std::vector<std::vector<std::string>>;

Rows rows_of(const std::string& text, Separators separators = Separators::one_kind) {
  const TemporaryFolder folder;
  write_file(folder / "rows.csv", text);
  Rows rows;
  for (DelimitedFile file(folder / "rows.csv", "a,b", separators); file.next();) {
    auto& row = rows.emplace_back();
    for (std::size_t field = 0; field < file.field_count(); ++field) row.emplace_back(file.field(field));
  }
  return rows;
}

TEST(Delimited, WhatIsWrittenReadsBack) {
  EXPECT_EQ(rows_of(delimited_line({"a,b", "", "\"c\" d", "e;f\"", "\""})),
            (Rows{{"a,b", "", "\"c\" d", "e;f\"", "\""}}));
}

TEST(Delimited, AnySeparatorMayBeMixedAndEmptyFieldsAreKept) {
  EXPECT_EQ(rows_of("x\t[3, 1]\ny;\"4;5\"\nz\t\t6", Separators::any),
            (Rows{{"x", "[3", "1]"}, {"y", "4;5"}, {"z", "", "6"}}));
}

TEST(Delimited, LinesAreCountedWhereverABlockEnds) {
  const TemporaryFolder folder;
  constexpr int count = 70'000;
  write_rows(folder / "rows.csv", count, [](std::int64_t /*row*/) { return "x\r\n"; });
  int rows = 0;
  for (DelimitedFile file(folder / "rows.csv", "a"); file.next();) ASSERT_EQ(file.line(), ++rows);
  EXPECT_EQ(rows, count);
}

TEST(Limits, LargeFilesAreRefusedUnread) {
  const TemporaryFolder folder;
  const auto path = folder / "large";
  write_file(path, "");
  fs::resize_file(path, max_list_bytes + 1);  // Sparse.
  EXPECT_THAT(input_error([&] { read_settings(path); }), HasSubstr("limit for such a file is 1 MiB"));
  EXPECT_THAT(input_error([&] { read_json(path); }), HasSubstr("limit for such a file is 256 MiB"));
  EXPECT_THAT(input_error([&] { DelimitedFile(path, "id").next(); }), HasSubstr("limit for such a file is 2048 MiB"));
  EXPECT_THAT(input_error([&] { rows_of("x\n" + std::string(max_line_bytes + 1, 'y')); }),
              HasSubstr("rows.csv:2: the line is too long"));
}

TEST(Limits, JsonIsRefusedPastItsNestingAndMembers) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(parse_json(nested(max_nesting), "a.json").is_array());
  EXPECT_THAT(input_error([&] { parse_json(nested(max_nesting + 1), "a.json"); }),
              HasSubstr("a.json is nested too deeply"));
  EXPECT_TRUE(parse_json("\"\\\"" + nested(1000) + "\"", "a.json").is_string());
  std::string object = "{\"\":0";
  for (int member = 0; member < max_json_members; ++member) object += fmt::format(",\"{}\":0", member);
  EXPECT_THAT(input_error([&] { parse_json(object + "}", "a.json"); }), HasSubstr("too many members"));
  EXPECT_THAT(input_error([&] { parse_json("[1,", "a.json"); }), HasSubstr("a.json is damaged or not JSON"));
}

}  // namespace
}  // namespace wsol::test
