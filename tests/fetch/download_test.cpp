#include "wsol/fetch/download.hpp"

#include "fetch/http_server.hpp"
#include "shards/fixtures.hpp"
#include "wsol/fetch/hub.hpp"

namespace wsol::test {
namespace {

class Downloads : public ::testing::Test {
 protected:
  Downloads() {
    ::setenv("no_proxy", "127.0.0.1", 1);
    ::setenv("HF_HOME", (folder / "hf").c_str(), 1);
    ::setenv("HF_ENDPOINT", server.url().c_str(), 1);
    for (const char* name : {"HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"}) ::unsetenv(name);
  }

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

TEST_F(Downloads, WeightsAreCheckedAndCachedAsHuggingFaceDoes) {
  const std::string weights("\2\0\0\0\0\0\0\0{}", 10);
  const std::string commit(40, 'c');
  write_file(folder / "local/model.safetensors", weights);
  server.serve("/owner/net/resolve/main/model.safetensors",
               {"", fmt::format("Location: /blob\r\nX-Repo-Commit: {}\r\nX-Linked-ETag: \"{}\"\r\n", commit,
                                sha256_of_file(find_weights(folder / "local")))});
  server.serve("/blob", {weights + " "});
  EXPECT_THAT(input_error([] { find_weights("owner/net"); }), HasSubstr("wrong checksum"));
  server.serve("/blob", {weights});
  const auto path = find_weights("owner/net");
  EXPECT_EQ(path, folder / "hf/hub/models--owner--net/snapshots" / commit / "model.safetensors");
  EXPECT_EQ(read_file(path), weights);
  server.take_requests();
  EXPECT_EQ(find_weights("owner/net"), path);
  EXPECT_EQ(server.take_requests(), "");
}

TEST_F(Downloads, MissingWeightsSayHowToFetchBeforehand) {
  EXPECT_THAT(input_error([] { find_weights("owner/net"); }),
              AllOf(HasSubstr("404"), HasSubstr("wsol_data fetch --pretrained_path owner/net")));
  server.take_requests();
  EXPECT_THAT(input_error([] { find_weights("weights/net.safetensors"); }), HasSubstr("there is no file"));
  ::setenv("HF_HUB_OFFLINE", "1", 1);
  EXPECT_THAT(input_error([] { find_weights("owner/net"); }), HasSubstr("HF_HUB_OFFLINE"));
  EXPECT_EQ(server.take_requests(), "");
}

}  // namespace
}  // namespace wsol::test
