#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/dist/communicator.hpp"

/// Reports the test as skipped unless WSOL_TEST_DATA names the folder of real data.
#define WSOL_NEEDS_TEST_DATA() \
  if (::wsol::test::data_folder().empty()) GTEST_SKIP() << "WSOL_TEST_DATA is not set"

namespace wsol::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// WSOL_TEST_DATA, or an empty path.
fs::path data_folder();
/// The checkout.
fs::path source_folder();
/// The ranks of a test declared with RANKS.
const Communicator& world();

/// A new empty folder, removed afterwards. The ranks of `group` share one.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(Communicator group = {});
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& relative) const { return path_ / relative; }

 private:
  Communicator group_;
  fs::path path_;
};

/// The message of the InputError that `action` throws. Fails the test if it throws none.
std::string input_error(const std::function<void()>& action);

struct Outcome {
  int status;
  std::string output;  ///< Standard output and standard error.
};

/// Runs a shell command in `folder`, with the built programs and mpirun on PATH and MPI confined to this machine.
/// It sees no GPU, since such tests start any number of ranks and compare bits.
Outcome run(const fs::path& folder, const std::string& command);
/// As `run`, but fails the test unless the command succeeds. Returns its output.
std::string run_ok(const fs::path& folder, const std::string& command);

/// How often `part` occurs in `text`.
int occurrences(const std::string& text, const std::string& part);

}  // namespace wsol::test
