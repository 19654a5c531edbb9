#include "roll_call.hpp"

#include <fmt/ranges.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <thread>

#include "wsol/core/log.hpp"
#include "wsol/core/progress.hpp"

namespace wsol::roll_call {
namespace {

using namespace std::chrono_literals;

constexpr double patience_seconds = 3;
constexpr int silent = -1;  // Otherwise an answer is an exit status, 0 from a rank with no complaint.

MPI_Comm channel = MPI_COMM_NULL;
int own_rank = 0;
std::vector<std::string> hosts;

bool all_failed(const std::vector<int>& answers) {
  return std::ranges::all_of(answers, [](int answer) { return answer > 0; });
}

std::vector<int> exchange_answers(const int& own_answer) {
  std::vector<int> answers(hosts.size(), silent);
  for (int rank = 0; rank < std::ssize(hosts); ++rank) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(&own_answer, 1, MPI_INT, rank, 0, channel, &request);
    MPI_Request_free(&request);
  }
  for (const Stopwatch waiting; waiting.seconds() < patience_seconds && std::ranges::count(answers, silent) > 0;) {
    int has_arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, channel, &has_arrived, &status);
    if (has_arrived != 0) {
      MPI_Recv(&answers[status.MPI_SOURCE], 1, MPI_INT, status.MPI_SOURCE, 0, channel, MPI_STATUS_IGNORE);
    } else {
      std::this_thread::sleep_for(1ms);
    }
  }
  return answers;
}

[[noreturn]] void attend(Status own_status, const std::function<std::string(const std::vector<int>&)>& message) {
  const int own_answer = static_cast<int>(own_status);
  const auto answers = exchange_answers(own_answer);
  const auto speaker = std::ranges::find_if(answers, [](int answer) { return answer > 0; });
  const int exit_status = speaker == answers.end() ? 1 : *speaker;
  const bool is_speaker = speaker - answers.begin() == own_rank;
  if (is_speaker) log::write(log::Level::error, message(answers));
  int is_main_thread = 0;  // No other may finalise MPI.
  MPI_Is_thread_main(&is_main_thread);
  if (all_failed(answers) && is_main_thread != 0) {
    MPI_Finalize();
    std::_Exit(exit_status);
  }
  // The launcher must forward the message before it kills the job.
  std::this_thread::sleep_for(std::chrono::duration<double>(is_speaker ? 0.1 : 3 * patience_seconds));
  MPI_Abort(MPI_COMM_WORLD, exit_status);
  std::_Exit(exit_status);
}

}  // namespace

void prepare() {
  MPI_Comm_dup(MPI_COMM_WORLD, &channel);
  int size = 0;
  int length = 0;
  MPI_Comm_size(channel, &size);
  MPI_Comm_rank(channel, &own_rank);
  std::string names(static_cast<std::size_t>(size) * MPI_MAX_PROCESSOR_NAME, '\0');
  MPI_Get_processor_name(&names[own_rank * MPI_MAX_PROCESSOR_NAME], &length);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, names.data(), MPI_MAX_PROCESSOR_NAME, MPI_CHAR, channel);
  for (int rank = 0; rank < size; ++rank) hosts.emplace_back(&names[rank * MPI_MAX_PROCESSOR_NAME]);
}

void fail(const Error& error) {
  attend(error.status(), [&](const std::vector<int>& answers) -> std::string {
    if (all_failed(answers)) return error.what();
    return fmt::format("{} (rank {} on {})", error.what(), own_rank, hosts[own_rank]);
  });
}

void time_out(const std::vector<int>& awaited, double seconds) {
  attend(Status::failure, [&](const std::vector<int>& answers) {
    std::vector<std::string> absent;
    for (const int rank : awaited) {
      if (answers[rank] == silent) absent.push_back(fmt::format("rank {} on {}", rank, hosts[rank]));
    }
    if (absent.empty()) absent.emplace_back("a rank that has since answered");
    return fmt::format("{} did not respond for {} s; raise --timeout if it is only slow", fmt::join(absent, ", "),
                       seconds);
  });
}

void answer_if_called() {
  int is_called = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, channel, &is_called, MPI_STATUS_IGNORE);
  if (is_called != 0) attend(Status::success, nullptr);
}

}  // namespace wsol::roll_call
