// Preloaded into a program, this turns it into a server that runs the program's own main in a forked child for each
// request. Loading the libraries and starting MPI take longer than a command on small data, and are so paid for once.
// It also brings trouble on a child at a chosen moment. forked_commands.cpp is its client.
//
// A request is a line of the folder, the kind of trouble, its moment and the arguments, with tabs between them. The
// answer is the child's output, a zero byte, and a line with its status. A paused child goes on at the next line.
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "trouble.hpp"

namespace wsol::test {
namespace {

using Main = int (*)(int, char**, char**);
Main programs_main = nullptr;
int thread_support = 0;

Trouble::Kind coming_trouble = Trouble::Kind::none;
std::atomic<int> changes_until_trouble = 0;

/// The function that this library hides.
template <typename Function>
Function* hidden(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

void pass_a_moment() {
  if (changes_until_trouble-- != 0) return;
  switch (coming_trouble) {
    case Trouble::Kind::none:
      break;
    case Trouble::Kind::kill:
      std::raise(SIGKILL);
      break;
    case Trouble::Kind::stop:
      std::raise(SIGUSR1);
      break;
    case Trouble::Kind::pause:
      std::raise(SIGSTOP);
      break;
    case Trouble::Kind::full_disk: {
      // The limit also holds in /dev/shm, which is no disk. So LLVM's OpenMP, where it is loaded, makes its file first.
      if (auto* start_openmp = hidden<int()>("omp_get_num_procs")) start_openmp();
      constexpr rlimit start_of_a_file{100, 100};
      std::signal(SIGXFSZ, SIG_IGN);
      ::setrlimit(RLIMIT_FSIZE, &start_of_a_file);
    }
  }
}

[[noreturn]] void be_child(const std::string& request, char* program) {
  std::vector<std::string> words;
  std::istringstream stream(request);
  for (std::string word; std::getline(stream, word, '\t');) words.push_back(word);
  if (::chdir(words.at(0).c_str()) != 0) std::abort();
  coming_trouble = static_cast<Trouble::Kind>(std::stoi(words.at(1)));
  changes_until_trouble = std::stoi(words.at(2));
  std::vector arguments{program};
  for (auto word = words.begin() + 3; word != words.end(); ++word) arguments.push_back(word->data());
  const auto count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);

  // LibTorch's destructors would take longer than the command.
  const auto end_at_once = [](int status, void* /*unused*/) {
    std::fflush(nullptr);
    std::_Exit(status);
  };
  ::on_exit(end_at_once, nullptr);
  pass_a_moment();
  std::exit(programs_main(count, arguments.data(), environ));
}

void answer(int status) { std::cout << '\0' << status << std::endl; }  // NOLINT(performance-avoid-endl)

int serve(int /*count*/, char** arguments, char** /*environment*/) {
  constexpr int mpi_thread_multiple = 3;
  hidden<int(int*, char***, int, int*)>("MPI_Init_thread")(nullptr, nullptr, mpi_thread_multiple, &thread_support);
  for (std::string request; std::getline(std::cin, request);) {
    const pid_t child = ::fork();
    if (child < 0) return EXIT_FAILURE;
    if (child == 0) be_child(request, arguments[0]);
    int status = 0;
    while (::waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status)) {
      answer(paused_status);
      ::kill(child, std::getline(std::cin, request) ? SIGCONT : SIGKILL);
    }
    // LLVM's OpenMP would remove this in a destructor. One that a full disk left empty crashes the next owner of the
    // id.
    ::shm_unlink(("/__KMP_REGISTERED_LIB_" + std::to_string(child) + '_' + std::to_string(::getuid())).c_str());
    answer(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  }
  return hidden<int()>("MPI_Finalize")();
}

template <typename... Arguments>
int change_a_file(const char* function, Arguments... arguments) {
  pass_a_moment();
  return hidden<int(Arguments...)>(function)(arguments...);
}

}  // namespace
}  // namespace wsol::test

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): these are the libraries' names.
extern "C" {
using wsol::test::change_a_file;

int __libc_start_main(wsol::test::Main main, int count, char** arguments, void* init, void* fini, void* loaders_fini,
                      void* stack_end) {
  wsol::test::programs_main = main;
  return wsol::test::hidden<decltype(__libc_start_main)>("__libc_start_main")(wsol::test::serve, count, arguments, init,
                                                                              fini, loaders_fini, stack_end);
}

int MPI_Init_thread(int* /*count*/, char*** /*arguments*/, int /*required*/, int* provided) {
  *provided = wsol::test::thread_support;
  return 0;
}
int MPI_Finalize() { return 0; }

// A killed process loses nothing that it has written, so waiting for the disk would show nothing.
int fsync(int /*descriptor*/) { return 0; }

int rename(const char* from, const char* to) noexcept { return change_a_file("rename", from, to); }
int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) noexcept {
  return change_a_file("renameat2", from_folder, from, to_folder, to, flags);
}
int remove(const char* path) noexcept { return change_a_file("remove", path); }
int unlink(const char* path) noexcept { return change_a_file("unlink", path); }
int unlinkat(int folder, const char* path, int flags) noexcept {
  return change_a_file("unlinkat", folder, path, flags);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
