// Scores the centre baseline with the installed evaluator. Usage: [mpirun -np N] score_maps DATASET RESULT.json
#include <wsol/dist/job.hpp>
#include <wsol/eval/evaluate.hpp>
#include <wsol/eval/sources.hpp>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  return wsol::run_job([&](const wsol::Communicator& world) {
    const auto split = wsol::open_split({.dataset_name = argv[1]}, {.name = "test"}, world);
    const auto source = wsol::open_map_source({.baseline = "center"});
    const auto result = wsol::evaluate(split, *source, {}, world);
    world.on_root([&] { wsol::write_result(argv[2], result); });
    return wsol::Status::success;
  });
}
