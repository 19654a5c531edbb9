#include "wsol/models/safetensors.hpp"

#include "support/support.hpp"

namespace wsol::test {
namespace {

std::string sample_file() {
  const TemporaryFolder folder;
  write_safetensors(folder / "a", {.metadata = {{"note", "x"}},
                                   .tensors = {{"b", {"F32", {2, 1}, "12345678"}}, {"a", {"I64", {}, "abcdefgh"}}}});
  return read_file(folder / "a");
}

std::string refusal(const std::string& header, const std::string& data) {
  const std::uint64_t size = header.size();
  return input_error([&] {
    parse_safetensors(std::string(reinterpret_cast<const char*>(&size), sizeof size) + header + data, "w.safetensors");
  });
}

}  // namespace

TEST(Safetensors, ReadsWhatItWrote) {
  const auto file = parse_safetensors(sample_file(), "a");
  EXPECT_EQ(file.metadata.at("note"), "x");
  EXPECT_EQ(file.tensors.at("b").bytes, "12345678");
  EXPECT_THAT(file.tensors.at("b").shape, ElementsAre(2, 1));
  EXPECT_EQ(file.tensors.at("a").bytes, "abcdefgh");
}

TEST(Safetensors, NoticesEveryCutAndEveryChangedValue) {
  const auto whole = sample_file();
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THROW(parse_safetensors(whole.substr(0, length), "a"), InputError) << length;
  }
  for (const auto at : {whole.size() - 1, whole.size() - 16, whole.find("\"x\"") + 1, whole.find("\"b\"") + 1}) {
    auto damaged = whole;
    damaged[at] ^= 1;
    EXPECT_THAT(input_error([&] { parse_safetensors(damaged, "a"); }), HasSubstr("checksum"));
  }
}

TEST(Safetensors, RefusesShapesThatTheDataCannotHold) {
  const auto entry = [](const std::string& shape) {
    return R"({"t":{"dtype":"F32","shape":)" + shape + R"(,"data_offsets":[0,4]}})";
  };
  EXPECT_THAT(refusal(entry("[2]"), "12345678"), AllOf(HasSubstr("w.safetensors"), HasSubstr("do not fit")));
  EXPECT_THAT(refusal(entry("[4611686018427387905]"), "1234"), HasSubstr("cut off"));
  EXPECT_THAT(refusal(entry("[-1]"), "1234"), HasSubstr("whole number"));
  EXPECT_THAT(refusal("{\"t\":3}", ""), HasSubstr("malformed"));
}

TEST(Safetensors, RefusesWhatIsPastItsLimits) {
  constexpr std::size_t depth = 200'000;
  EXPECT_THAT(refusal("{\"t\":" + std::string(depth, '[') + std::string(depth, ']') + "}", ""), HasSubstr("nested"));

  // Sparse files, which would take minutes to read.
  const TemporaryFolder folder;
  const auto refusal_of_file = [&](std::uint64_t header_size, std::uint64_t gibibytes) {
    write_file(folder / "a", std::string(reinterpret_cast<const char*>(&header_size), sizeof header_size) + "{}");
    fs::resize_file(folder / "a", gibibytes << 30U);
    return input_error([&] { read_safetensors_bytes(folder / "a"); });
  };
  EXPECT_THAT(refusal_of_file(2, 33), HasSubstr("limit"));
  EXPECT_THAT(refusal_of_file(100'000'001, 31), HasSubstr("the limit is 100000000"));
}

TEST(Safetensors, SaysWhatToDoWithAPyTorchFile) {
  EXPECT_THAT(input_error([] { parse_safetensors("PK\x03\x04 and so on", "a.pth"); }), HasSubstr("convert_checkpoint"));
}

}  // namespace wsol::test
