#include "wsol/fetch/download.hpp"

#include "fetch/http_server.hpp"
#include "shards/fixtures.hpp"
#include "wsol/fetch/archive.hpp"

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
  EXPECT_EQ(md5_of_file(folder / "f"), "b1946ac92492d2347c6235b4d2611184");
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

constexpr const char* html = "Content-Type: text/html; charset=utf-8\r\n";
constexpr const char* quota_page =
    R"(<!DOCTYPE html><html><head><title>Google Drive - Quota exceeded</title></head><body>
<p class="uc-error-subcaption">Too many users have viewed or downloaded this file recently.</p></body></html>)";

HttpServer::File confirmation_page(const std::string& action) {
  return {.body = fmt::format(R"(<html><title>Google Drive - Virus scan warning</title>
<form id="download-form" action="{}" method="get"><input type="submit" name="go" value="Download anyway"/>
<input type="hidden" name="confirm" value="t"><input type="hidden" name="uuid" value="a&amp;b"></form></html>)",
                              action),
          .headers = html,
          .honours_ranges = false};
}

TEST_F(Downloads, GoogleDrivesQuotaIsNamedWhateverTheStatus) {
  server.serve("/f", {.body = quota_page, .headers = html});
  EXPECT_THAT(input_error([&] { get(); }), AllOf(HasSubstr("quota"), HasSubstr("24 hours"), Not(HasSubstr("login"))));
  for (const char* status : {"403 X", "429 X"}) {
    server.serve("/f", {.body = "whole", .refusals = {status}, .refusal_body = quota_page});
    EXPECT_THAT(input_error([&] { get(); }), HasSubstr("quota"));
  }
  server.serve("/f", {.body = "<html><title>Sign in</title></html>", .headers = html});
  EXPECT_THAT(input_error([&] { get(); }), AllOf(HasSubstr("needs a login"), HasSubstr("Sign in")));
  EXPECT_THAT(files_in(folder.path()), ElementsAre());
}

TEST_F(Downloads, TheBodyOfAnErrorIsNoPartOfTheFile) {
  server.serve("/f", {.body = "whole", .refusals = {"503 X\r\nRetry-After: 0"}, .refusal_body = "a long apology"});
  EXPECT_EQ(get(), "whole");
}

TEST_F(Downloads, GoogleDrivesQuestionIsAnsweredWithoutTheTokenAndThePartIsKept) {
  break_off();
  HttpServer storage;
  server.serve("/f", confirmation_page(storage.url() + "/download?id=7&amp;export=download"));
  storage.serve("/download?id=7&export=download&confirm=t&uuid=a%26b", {"0123456789", "ETag: 1\r\n"});
  download(server.url() + "/f", folder / "f", [](const fs::path&) {}, "secret");
  EXPECT_EQ(read_file(folder / "f"), "0123456789");
  EXPECT_THAT(storage.take_requests(), AllOf(HasSubstr("bytes=5-"), Not(HasSubstr("secret"))));
}

TEST_F(Downloads, GoogleDrivesQuestionIsAnsweredOnlyOnce) {
  for (const char* path : {"/f", "/g?confirm=t&uuid=a%26b"}) server.serve(path, confirmation_page("/g"));
  EXPECT_THAT(input_error([&] { get(); }), HasSubstr("Download anyway"));
  EXPECT_EQ(occurrences(server.take_requests(), "GET"), 2);
}

class PublishedArchives : public Downloads {
 protected:
  PublishedArchives() {
    run_ok(folder.path(),
           "seq 5000 > a && seq 9000 > b && tar cf x.tar a b && tar czf x.tgz a b && python3 -m zipfile -c x.zip a b");
  }
  fs::path archive = folder / "dataset/archive";
};

TEST_F(PublishedArchives, OneThatIsCutAnywhereIsFetchedAgain) {
  const auto after_first_member = 512 + ((fs::file_size(folder / "a") + 511) / 512 * 512);
  for (const char* name : {"x.tar", "x.tgz", "x.zip"}) {
    const auto whole = read_file(folder / name);
    server.serve("/f", {whole});
    for (const auto length : {std::size_t{0}, std::size_t{700}, whole.size() / 2, whole.size() * 3 / 4,
                              std::min<std::size_t>(after_first_member, whole.size() - 30)}) {
      SCOPED_TRACE(fmt::format("{} cut at {}", name, length));
      fs::remove_all(archive.parent_path());
      write_file(archive, whole.substr(0, length));
      EXPECT_THAT(input_error([&] { fetch_archive("", archive, {}); }), HasSubstr("download it again"));
      fetch_archive(server.url() + "/f", archive, {});
      EXPECT_EQ(read_file(archive), whole);
    }
    server.take_requests();
    fetch_archive(server.url() + "/f", archive, {});
    EXPECT_EQ(server.take_requests(), "");
  }
  write_file(archive, read_file(folder / "x.tar").substr(0, after_first_member));
  EXPECT_THAT(input_error([&] { scan_archive(archive, [](const ArchiveMember&) {}); }), HasSubstr("cut short"));
}

TEST_F(PublishedArchives, OneWithAnotherDigestIsSetAsideOnlyForASoundOne) {
  const auto whole = read_file(folder / "x.tar");
  auto flipped = whole;
  flipped[1000] ^= 1;
  for (const auto& digest : {md5_of_file(folder / "x.tar"), sha256_of_file(folder / "x.tar")}) {
    const auto fetch = [&] { fetch_archive(server.url() + "/f", archive, {std::string(digest.size(), '0'), digest}); };
    write_file(archive, flipped);
    server.serve("/f", {flipped});
    EXPECT_THAT(input_error(fetch), AllOf(HasSubstr("not the published file"), HasSubstr(digest)));
    EXPECT_EQ(read_file(archive), flipped);
    server.serve("/f", {whole});
    fetch();
    EXPECT_EQ(read_file(archive), whole);
  }
  EXPECT_EQ(read_file(folder / "dataset/archive.damaged"), flipped);
  EXPECT_EQ(files_in(archive.parent_path()).size(), 3);
}

TEST_F(PublishedArchives, AZipIsCheckedByItsOwnChecksumsAndASavedPageIsExplained) {
  auto zip = read_file(folder / "x.zip");
  zip[zip.size() / 2] ^= 1;
  write_file(archive, zip);
  EXPECT_THAT(input_error([&] { fetch_archive("", archive, {}); }), HasSubstr("damaged"));
  write_file(archive, quota_page);
  EXPECT_THAT(input_error([&] { fetch_archive("", archive, {}); }), HasSubstr("quota"));
}

}  // namespace
}  // namespace wsol::test
