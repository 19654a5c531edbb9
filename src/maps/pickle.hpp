#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/error.hpp"

/// Python's pickles of protocols 2 to 5, as data. Nothing is imported or called: what a pickle would call is recorded
/// by name, beside its arguments.
namespace wsol::pickle {

/// Of one file, together with the pickles that are nested in it.
inline constexpr int most_steps = 200'000;

struct Value {
  enum class Kind {
    none,
    integer,  ///< Also a boolean.
    text,
    bytes,
    sequence,
    dictionary,  ///< Its items are keys and values in turn.
    global,      ///< A name in a module.
    call,        ///< Of a global. Its items are the arguments.
    reference,   ///< To something stored outside the pickle. Its items describe that.
    other        ///< Such as a float.
  };

  Kind kind = Kind::none;
  std::int64_t number = 0;
  std::string_view bytes;  ///< Also of a text, and the name of a global or a call.
  std::string_view module;
  std::vector<const Value*> items;  ///< These may lead back to the value itself.
  const Value* state = nullptr;     ///< Of a call, if its result is given one.
};

/// Every fault is an InputError that names `origin`.
class Parser {
 public:
  explicit Parser(std::string origin) : origin_(std::move(origin)) {}

  /// Takes one pickle off the front of `input`. The value lasts as long as the parser and those bytes do.
  const Value& parse(std::string_view& input);
  /// Takes bytes off the front of `input`.
  std::string_view take(std::string_view& input, std::uint64_t count) const;
  InputError damage() const { return InputError("{} is a damaged pickle, or is cut short; save it again", origin_); }

 private:
  class Machine;

  std::string origin_;
  std::deque<Value> values_;
  int steps_ = 0;
};

}  // namespace wsol::pickle
