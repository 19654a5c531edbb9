#include "wsol/fetch/download.hpp"

#include "fetch/http_server.hpp"
#include "shards/fixtures.hpp"

namespace wsol::test {
namespace {

class Downloads : public ::testing::Test {
 protected:
  Downloads() { ::setenv("no_proxy", "127.0.0.1", 1); }

  std::string get() {
    download(server.url() + "/f", folder / "f", [](const fs::path&) {});
    return read_file(folder / "f");
  }
  /// Leaves the first six bytes.
  void break_off() {
    server.serve("/f", {.body = "0123456789", .headers = "ETag: 1\r\n", .breaks_at = 6});
    EXPECT_THAT(input_error([&] { get(); }), HasSubstr("cannot download " + server.url()));
    EXPECT_FALSE(fs::exists(folder / "f"));
    server.take_requests();
  }

  TemporaryFolder folder;
  HttpServer server;
};

TEST_F(Downloads, GoOnWhereTheyBrokeOffEvenAfterAnErrorPage) {
  break_off();
  server.serve(
      "/f", {.body = "<html>Quota exceeded</html>", .headers = "Content-Type: text/html\r\n", .honours_ranges = false});
  EXPECT_THAT(input_error([&] { get(); }), HasSubstr("web page"));
  server.take_requests();
  server.serve("/f", {"0123456789", "ETag: 1\r\n"});
  EXPECT_EQ(get(), "0123456789");
  EXPECT_THAT(server.take_requests(), AllOf(HasSubstr("bytes=5-")));
  EXPECT_THAT(files_in(folder.path()), ElementsAre(folder / "f"));
}

TEST_F(Downloads, StartAgainWhenTheyCannotGoOn) {
  using File = HttpServer::File;
  for (const auto& file : {File{"abcdefghij", "ETag: 2\r\n"}, File{"abc", "ETag: 1\r\n"},
                           File{.body = "0123456789", .headers = "ETag: 1\r\n", .honours_ranges = false}}) {
    fs::remove(folder / "f");
    break_off();
    server.serve("/f", file);
    EXPECT_EQ(get(), file.body);
  }
}

TEST_F(Downloads, DigestsAreTheStandardOnes) {
  write_file(folder / "f", "hello\n");
  EXPECT_EQ(git_blob_id(folder / "f"), "ce013625030ba8dba906f756967f9e9ca394464a");
  EXPECT_EQ(sha256_of_file(folder / "f"), "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03");
}

TEST_F(Downloads, ABusyServerIsTriedFiveMoreTimes) {
  const std::string busy = "503 X\r\nRetry-After: 0";
  server.serve("/f", {.body = "whole", .refusals = std::vector(6, busy)});
  EXPECT_THAT(input_error([&] { get(); }), HasSubstr("503"));
  EXPECT_EQ(occurrences(server.take_requests(), "GET"), 6);
  server.serve("/f", {.body = "whole", .refusals = {"429 X\r\nRateLimit: \"api\";r=0;t=3600"}});
  EXPECT_THAT(input_error([&] { get(); }), HasSubstr("asks for a wait of 3601 s"));
  server.serve("/f", {.body = "whole", .refusals = {"500 X", "429 X\r\nRetry-After: 0", busy}});
  EXPECT_EQ(get(), "whole");
}

}  // namespace
}  // namespace wsol::test
