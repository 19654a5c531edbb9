#include "forked_commands.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "commands.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/shards/split.hpp"

namespace wsol::test {
namespace {

[[noreturn]] void be_child(const fs::path& folder, const fs::path& output, const std::function<Status()>& work) {
  const int descriptor = ::open(output.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  ::dup2(descriptor, STDOUT_FILENO);
  ::dup2(descriptor, STDERR_FILENO);
  ::setenv("OMP_NUM_THREADS", "1", 1);
  auto status = Status::failure;
  try {
    fs::current_path(folder);
    status = work();
  } catch (const std::exception& exception) {
    const auto error = describe(exception);
    log::write(log::Level::error, error.what());
    status = error.status();
  }
  std::fflush(nullptr);
  std::_Exit(static_cast<int>(status));
}

}  // namespace

Outcome in_child(const fs::path& folder, const std::function<Status()>& work) {
  const TemporaryFolder scratch;
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child < 0) throw Error("cannot fork");
  if (child == 0) be_child(folder, scratch / "output", work);
  int status = 0;
  ::waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(scratch / "output")};
}

Outcome wsol_dist(const fs::path& folder, const std::string& line, bool is_stopped) {
  return in_child(folder, [&] {
    if (is_stopped) {
      catch_stop_signals({SIGUSR1});
      std::raise(SIGUSR1);
    }
    const std::map<std::string, decltype(&train_command)> commands{
        {"train", train_command}, {"sweep", sweep_command}, {"evaluate", evaluate_command}};
    const auto words = split_words(line, " ");
    return commands.at(words.front())(std::span(words).subspan(1), {});
  });
}

Outcome pack(const fs::path& folder, const std::string& flags, const std::string& split, int side) {
  return in_child(folder, [&] {
    DataOptions options;
    Flags known;
    options.add_flags(known);
    known.apply(known.parse(split_words(flags, " ")));
    open_split(options, {split, side}, {});
    return Status::success;
  });
}

}  // namespace wsol::test
