#include "wsol/core/folder_lock.hpp"

#include <fstream>

#include "support/support.hpp"

namespace wsol::test {

class Locks : public ::testing::Test {
 protected:
  std::string refusal() const {
    return input_error([&] { const FolderLock lock(folder.path()); });
  }

  TemporaryFolder folder;
  fs::path file = folder / FolderLock::file_name;
};

TEST_F(Locks, AreOfTheKindThatGpfsSharesBetweenNodes) {
  const auto held = fmt::format("grep -E \"OFDLCK .* WRITE .*:$(stat -c %i {}) \" /proc/locks", FolderLock::file_name);
  {
    const FolderLock lock(folder.path());
    EXPECT_THAT(refusal(), AllOf(HasSubstr("another job is writing"), HasSubstr(fmt::format("process {}", getpid()))));
    EXPECT_EQ(run(folder.path(), held).status, 0) << "also after the refused attempt has closed the file";
  }
  EXPECT_EQ(run(folder.path(), held).status, 1);
  EXPECT_EQ(read_file(file), "");
}

// As with Lustre's localflock or BeeGFS's defaults: the holder's writes arrive, and its lock does not.
TEST_F(Locks, AHolderOnAnotherNodeIsNoticedUntilItFallsSilent) {
  const TemporaryFolder other_node;
  const FolderLock holder(other_node.path());
  const auto show_writes = [&] {
    const auto line = read_file(other_node / FolderLock::file_name);
    std::fstream(file, std::ios::in | std::ios::out) << "other-" << line;
  };
  write_file(file, "");
  show_writes();
  {
    const std::jthread file_system([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(50))) show_writes();
    });
    EXPECT_THAT(refusal(), HasSubstr(" on other-"));
  }
  EXPECT_NO_THROW(FolderLock{folder.path()});
}

}  // namespace wsol::test
