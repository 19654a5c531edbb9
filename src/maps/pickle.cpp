#include "pickle.hpp"

#include <cstring>
#include <unordered_map>

namespace wsol::pickle {

/// The stack machine that Python's pickletools describes, for the opcodes that arrays and containers need.
class Parser::Machine {
 public:
  Machine(Parser& parser, std::string_view& input) : parser_(parser), input_(input) {}

  const Value& run() {
    while (true) {
      spend(1);
      const auto opcode = static_cast<unsigned char>(take(1).front());
      if (opcode == '.') return *pop();
      if (push_plain(opcode) || build(opcode) || keep_books(opcode)) continue;
      throw InputError("{} has the pickle opcode {:#04x}, which a dictionary of arrays does not need", parser_.origin_,
                       opcode);
    }
  }

 private:
  using Kind = Value::Kind;
  using Items = std::vector<const Value*>;

  void spend(std::size_t steps) {
    if (std::cmp_greater(steps, most_steps - parser_.steps_)) {
      throw InputError("{} is a pickle of over {} steps, which is the limit; save arrays, not lists of numbers",
                       parser_.origin_, most_steps);
    }
    parser_.steps_ += static_cast<int>(steps);
  }

  std::string_view take(std::uint64_t count) { return parser_.take(input_, count); }

  std::uint64_t number(int bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  std::string_view line() {
    const auto text = take(input_.find('\n'));
    take(1);
    return text;
  }

  bool push(Value value) {
    stack_.push_back(&parser_.values_.emplace_back(std::move(value)));
    return true;
  }
  bool push_integer(std::int64_t value) { return push({.kind = Kind::integer, .number = value}); }
  bool push_counted(Kind kind, int length_bytes) { return push({.kind = kind, .bytes = take(number(length_bytes))}); }

  /// Of any length, in two's complement.
  bool push_long() {
    const auto bytes = take(number(1));
    if (bytes.size() > sizeof(std::int64_t)) return push({Kind::other});
    std::int64_t value = !bytes.empty() && static_cast<signed char>(bytes.back()) < 0 ? -1 : 0;
    std::memcpy(&value, bytes.data(), bytes.size());
    return push_integer(value);
  }

  Value* top() const {
    if (stack_.empty()) throw parser_.damage();
    return stack_.back();
  }
  Value* pop() {
    auto* value = top();
    stack_.pop_back();
    return value;
  }
  Items pop(std::size_t count) {
    if (count > stack_.size()) throw parser_.damage();
    Items items(stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }
  Items pop_to_mark() {
    if (marks_.empty()) throw parser_.damage();
    const auto count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop(count);
  }

  bool extend(Kind kind, const Items& items) {
    if (top()->kind != kind || (kind == Kind::dictionary && items.size() % 2 != 0)) throw parser_.damage();
    top()->items.insert(top()->items.end(), items.begin(), items.end());
    return true;
  }

  /// A copy of a value's items, which a pickle can ask for again and again.
  Items items_of(const Value& value) {
    spend(value.items.size());
    return value.items;
  }

  bool push_call() {
    const auto parts = pop(2);
    const auto& callee = *parts[0];
    if (callee.kind != Kind::global || parts[1]->kind != Kind::sequence) throw parser_.damage();
    const bool is_dictionary = callee.module == "collections" && parts[1]->items.empty();  // An OrderedDict.
    if (is_dictionary) return push({Kind::dictionary});
    return push({.kind = Kind::call, .bytes = callee.bytes, .module = callee.module, .items = items_of(*parts[1])});
  }

  bool push_plain(int opcode) {
    switch (opcode) {
      case 'N':
        return push({});
      case 0x88:  // NEWTRUE
        return push_integer(1);
      case 0x89:  // NEWFALSE
        return push_integer(0);
      case 'K':
        return push_integer(number(1));
      case 'M':
        return push_integer(number(2));
      case 'J':
        return push_integer(static_cast<std::int32_t>(number(4)));
      case 0x8a:  // LONG1
        return push_long();
      case 'G':  // BINFLOAT
        return push({.kind = Kind::other, .bytes = take(8)});
      case 0x8c:  // SHORT_BINUNICODE
        return push_counted(Kind::text, 1);
      case 'X':
        return push_counted(Kind::text, 4);
      case 'C':
      case 'U':  // A string of Python 2.
        return push_counted(Kind::bytes, 1);
      case 'B':
      case 'T':
        return push_counted(Kind::bytes, 4);
      case 'c': {  // GLOBAL
        const auto module = line();
        return push({.kind = Kind::global, .bytes = line(), .module = module});
      }
      default:
        return false;
    }
  }

  bool build(int opcode) {
    switch (opcode) {
      case ')':
      case ']':
        return push({Kind::sequence});
      case 0x85:  // TUPLE1 to TUPLE3
      case 0x86:
      case 0x87:
        return push({.kind = Kind::sequence, .items = pop(opcode - 0x84)});
      case 't':
        return push({.kind = Kind::sequence, .items = pop_to_mark()});
      case '}':
        return push({Kind::dictionary});
      case 'a':
        return extend(Kind::sequence, pop(1));
      case 'e':
        return extend(Kind::sequence, pop_to_mark());
      case 's':
        return extend(Kind::dictionary, pop(2));
      case 'u':
        return extend(Kind::dictionary, pop_to_mark());
      case 0x93: {  // STACK_GLOBAL
        const auto parts = pop(2);
        return push({.kind = Kind::global, .bytes = parts[1]->bytes, .module = parts[0]->bytes});
      }
      case 'R':
      case 0x81:  // NEWOBJ
        return push_call();
      case 'b': {
        const auto* state = pop();
        top()->state = state;
        return true;
      }
      case 'Q':  // BINPERSID
        return push({.kind = Kind::reference, .items = items_of(*pop())});
      default:
        return false;
    }
  }

  bool keep_books(int opcode) {
    switch (opcode) {
      case 0x80:  // PROTO
        take(1);
        return true;
      case 0x95:  // FRAME
        take(8);
        return true;
      case '(':
        marks_.push_back(stack_.size());
        return true;
      case 'q':
      case 'r':
        memo_[number(opcode == 'q' ? 1 : 4)] = top();
        return true;
      case 0x94:  // MEMOIZE
        memo_.emplace(memo_.size(), top());
        return true;
      case 'h':
      case 'j': {
        const auto kept = memo_.find(number(opcode == 'h' ? 1 : 4));
        if (kept == memo_.end()) throw parser_.damage();
        stack_.push_back(kept->second);
        return true;
      }
      default:
        return false;
    }
  }

  Parser& parser_;
  std::string_view& input_;
  std::vector<Value*> stack_;
  std::vector<std::size_t> marks_;
  std::unordered_map<std::uint64_t, Value*> memo_;
};

const Value& Parser::parse(std::string_view& input) { return Machine(*this, input).run(); }

std::string_view Parser::take(std::string_view& input, std::uint64_t count) const {
  if (count > input.size()) throw damage();
  const auto taken = input.substr(0, count);
  input.remove_prefix(count);
  return taken;
}

}  // namespace wsol::pickle
