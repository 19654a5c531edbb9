#include "support/support.hpp"

#include <sys/wait.h>

#include <cstdlib>

namespace wsol::test {

fs::path data_folder() {
  const char* folder = std::getenv("WSOL_TEST_DATA");
  return folder == nullptr ? "" : folder;
}

fs::path source_folder() { return WSOL_SOURCE_DIR; }

TemporaryFolder::TemporaryFolder(Communicator group) : group_(std::move(group)) {
  auto name = (fs::temp_directory_path() / "wsol-test-XXXXXX").string();
  if (group_.is_root() && ::mkdtemp(name.data()) == nullptr) throw Error("cannot create {}", name);
  path_ = group_.broadcast(name);
}

TemporaryFolder::~TemporaryFolder() {
  group_.barrier();
  std::error_code ignored;
  if (group_.is_root()) fs::remove_all(path_, ignored);
}

std::string input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  ADD_FAILURE() << "no InputError was thrown";
  return "";
}

Outcome run(const fs::path& folder, const std::string& command) {
  const TemporaryFolder scratch;
  write_file(scratch / "command.sh",
             fmt::format("export PATH='{}':'{}':$PATH OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1\n"
                         "export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm PRTE_MCA_hwloc_default_binding_policy=none\n"
                         "export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe\n"
                         "export CUDA_VISIBLE_DEVICES=\n"
                         "cd '{}' || exit\n{}\n",
                         WSOL_PROGRAM_DIR, fs::path(WSOL_MPIRUN).parent_path(), folder, command));
  const auto line = fmt::format("bash '{0}/command.sh' </dev/null >'{0}/output' 2>&1", scratch.path());
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): the tests' own commands.
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(scratch / "output")};
}

std::string run_ok(const fs::path& folder, const std::string& command) {
  auto outcome = run(folder, command);
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.output;
  return std::move(outcome.output);
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace wsol::test
