#include "forked_commands.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "wsol/core/text.hpp"

namespace wsol::test {
namespace {

/// A program with fork_server.cpp preloaded. It runs one command at a time.
class Server {
 public:
  explicit Server(const std::string& program) {
    std::vector<std::string> words{"env",
                                   "LD_PRELOAD=libfork_server.so",
                                   fmt::format("LD_LIBRARY_PATH={}", fs::canonical("/proc/self/exe").parent_path()),
                                   "OMP_NUM_THREADS=1",
                                   "OMPI_MCA_pml=ob1",
                                   "OMPI_MCA_btl=self",
                                   "CUDA_VISIBLE_DEVICES=",
                                   std::string(trim(run_ok(".", "command -v " + program)))};
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw Error("cannot make a socket");
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      ::posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    }
    const int error = ::posix_spawnp(&process_, "env", &actions, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    socket_ = ends[0];
    if (error != 0) throw Error("cannot start {}", program);
    constexpr timeval longest_silence{.tv_sec = 300};
    ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &longest_silence, sizeof longest_silence);
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    ::close(socket_);
    if (!is_busy_) ::waitpid(process_, nullptr, 0);
  }

  Outcome ask(const std::string& line) {
    is_busy_ = true;
    const auto request = line + '\n';
    ::send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
    std::string answer;
    while (answer.find('\0') == std::string::npos || !answer.ends_with('\n')) {
      std::array<char, 4096> block{};
      const auto length = ::read(socket_, block.data(), block.size());
      if (length <= 0) throw Error("no end of '{}', after: {}", line, answer);
      answer.append(block.data(), length);
    }
    is_busy_ = false;
    const auto end = answer.find('\0');
    return {std::stoi(answer.substr(end + 1)), answer.substr(0, end)};
  }

 private:
  pid_t process_ = 0;
  int socket_ = -1;
  bool is_busy_ = false;
};

}  // namespace

Outcome run_forked(const fs::path& folder, const std::string& line, Trouble trouble,
                   const std::function<void()>& meanwhile) {
  static std::multimap<std::string, Server> idle;
  const auto words = split_words(line, " ");
  if (!idle.contains(words.at(0))) idle.emplace(words[0], words[0]);
  auto server = idle.extract(words[0]);

  auto outcome = server.mapped().ask(fmt::format("{}\t{}\t{}\t{}", folder, static_cast<int>(trouble.kind),
                                                 trouble.moment, fmt::join(std::span(words).subspan(1), "\t")));
  if (outcome.status == paused_status) {
    meanwhile();
    const auto rest = server.mapped().ask("");
    outcome = {rest.status, outcome.output + rest.output};
  }
  idle.insert(std::move(server));
  return outcome;
}

}  // namespace wsol::test
