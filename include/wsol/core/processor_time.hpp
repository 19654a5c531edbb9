#pragma once

#include <ctime>

namespace wsol {

/// Of all this process's threads so far.
inline double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// Adds the processor time of its life to a total.
class ProcessorTime {
 public:
  explicit ProcessorTime(double& total) : total_(total) {}
  ProcessorTime(const ProcessorTime&) = delete;
  ProcessorTime& operator=(const ProcessorTime&) = delete;
  ~ProcessorTime() { total_ += processor_seconds() - start_; }

 private:
  double& total_;
  double start_ = processor_seconds();
};

}  // namespace wsol
