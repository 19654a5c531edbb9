// Random sequences of what users do, with kills, full disks and two commands at once. After each step the score is that
// of a fresh folder, or the command has refused for a reason. No model is tested on an image that it was trained or
// chosen on, no finished file is lost, and no input has changed.
//
// WSOL_SEQUENCES says how many to run, and WSOL_FIRST_SEQUENCE from which seed.
#include <fmt/ranges.h>

#include "user.hpp"

namespace wsol::test {
namespace {

constexpr int steps_in_sequence = 20;

int from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoi(text);
}

}  // namespace

TEST(Sequences, EveryScoreIsThatOfAFreshFolder) {
  const int first = from_environment("WSOL_FIRST_SEQUENCE", 0);
  const int count = from_environment("WSOL_SEQUENCES", 5);
  Tally tally;
  for (int seed = first; seed < first + count; ++seed) {
    User user(seed, tally);
    for (int step = 0; step < steps_in_sequence && !HasFailure(); ++step) user.take_a_step();
    ASSERT_FALSE(HasFailure()) << "in sequence " << seed << ", after:\n" << user.diary();
  }
  fmt::print("{} sequences of {} steps: {}\n", count, steps_in_sequence, tally);
  if (count < 5) return;
  for (const char* seen : {"train done", "sweep done", "evaluate done", "lists done", "two at once"}) {
    EXPECT_GT(tally[seen], 0) << seen;
  }
}

}  // namespace wsol::test
