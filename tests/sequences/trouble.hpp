#pragma once

namespace wsol::test {

/// What befalls a command while it works.
struct Trouble {
  enum class Kind {
    none,
    kill,
    stop,       ///< The signal to save and stop.
    full_disk,  ///< From then on, no file grows past a few bytes.
    pause       ///< So that something else can happen meanwhile.
  };
  Kind kind = Kind::none;
  /// 0 is the command's start, and n is just before it renames or removes a file for the n-th time. A command that ends
  /// sooner is spared.
  int moment = 0;
};

/// What the fork server answers in place of an exit status.
inline constexpr int paused_status = -1;

}  // namespace wsol::test
