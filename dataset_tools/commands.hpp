#pragma once

#include <span>
#include <string>
#include <vector>

#include "wsol/core/flags.hpp"
#include "wsol/dist/communicator.hpp"
#include "wsol/shards/options.hpp"

namespace wsol {

/// One run of a wsol_data command. The command adds its own flags, and then calls `parse`.
struct Invocation {
  Communicator world;
  std::span<const std::string> arguments;
  std::string usage;
  Flags flags;
  DataOptions data;
  std::string split;  ///< Empty means all.

  /// Adds the dataset's flags and reads all. False if the help was asked for, and has been printed.
  bool parse();
  /// The split that was named, or else those that have lists or shards. Never none.
  std::vector<std::string> splits() const;
};

void fetch_command(Invocation& call);
void lists_command(Invocation& call);
void pack_command(Invocation& call);
void verify_command(Invocation& call);
void info_command(Invocation& call);
void demo_command(Invocation& call);

/// Such as "1.2 GB".
std::string format_bytes(double bytes);

}  // namespace wsol
