#include "pickled_maps.hpp"

#include <array>
#include <cstring>
#include <limits>
#include <span>

#include "half.hpp"
#include "pickle.hpp"

namespace wsol {
namespace {

using pickle::Value;

constexpr std::size_t most_pickled_classes = 1000;
constexpr std::size_t most_pickled_values = std::size_t{1} << 28U;

/// Writes values that lie `step` apart.
template <typename T>
void widen_elements(std::string_view bytes, std::size_t step, std::span<double> values) {
  std::size_t index = 0;
  // In blocks, which are vectorised.
  for (std::array<T, 8> block; step == 1 && index + block.size() <= values.size(); index += block.size()) {
    std::memcpy(block.data(), &bytes[index * sizeof(T)], sizeof block);
    for (std::size_t lane = 0; lane < block.size(); ++lane) values[index + lane] = static_cast<double>(block[lane]);
  }
  for (; index < values.size(); ++index) {
    T value;
    std::memcpy(&value, &bytes[index * step * sizeof value], sizeof value);
    values[index] = static_cast<double>(value);
  }
}

struct Element {
  std::string_view in_numpy;
  std::string_view in_torch;
  std::size_t bytes;
  void (*widen)(std::string_view, std::size_t, std::span<double>);
  int significant_bits;
};

template <typename T>
constexpr Element element_of(std::string_view in_numpy, std::string_view in_torch,
                             int significant_bits = std::numeric_limits<double>::digits) {
  return {in_numpy, in_torch, sizeof(T), widen_elements<T>, significant_bits};
}

constexpr std::array elements{element_of<double>("f8", "DoubleStorage"),
                              element_of<float>("f4", "FloatStorage", std::numeric_limits<float>::digits),
                              element_of<Half>("f2", "HalfStorage", Half::significant_bits),
                              element_of<std::int64_t>("i8", "LongStorage"),
                              element_of<std::int32_t>("i4", "IntStorage"),
                              element_of<std::int16_t>("i2", "ShortStorage"),
                              element_of<std::uint8_t>("u1", "ByteStorage")};

/// An array or a tensor, all of which lies within `bytes`.
struct Strided {
  const Element* element;
  std::string_view bytes;
  std::vector<std::size_t> shape;
  std::vector<std::size_t> steps;  ///< In elements.
};

class DictionaryReader {
 public:
  explicit DictionaryReader(const std::string& origin) : origin_(origin), parser_(origin) {}

  void read(std::string_view input, ClassMaps& maps) {
    // numpy.save wraps the dictionary in an array of one object.
    const auto& wrapper = parser_.parse(input);
    const auto* dictionary = is_call(wrapper, "numpy", "_reconstruct") ? &item(item(state_of(wrapper), 4), 0) : nullptr;
    if (dictionary == nullptr || dictionary->kind != Value::Kind::dictionary) throw unknown_layout();
    const auto* keys = entry(*dictionary, "keys");
    maps.resize(keys == nullptr ? checked_count(dictionary->items.size() / 2) : maps.size());
    if (keys != nullptr) {
      read_stack(*dictionary, *keys, maps);
    } else {
      for (std::size_t place = 0; place < maps.size(); ++place) {
        maps[place].label = label_of(item(*dictionary, 2 * place));
        const auto array = array_of(item(*dictionary, (2 * place) + 1));
        if (array.shape.size() != 2) throw unknown_layout();
        read_map(array, 0, maps[place]);
      }
      std::ranges::sort(maps, {}, &ClassMap::label);  // As MCTformer's script lays them out.
    }
    for (const auto& map : maps) {
      if (std::ranges::count(maps, map.label, &ClassMap::label) > 1) {
        throw InputError("{} has two maps of class {}", origin_, map.label);
      }
    }
  }

 private:
  InputError unknown_layout() const {
    return InputError(
        "{} is not a dictionary of maps. Expected 'keys', K classes from 0, beside 'high_res', 'attn_highres' or "
        "'cam', "
        "an array of K x H x W; or an array of H x W under each class's number",
        origin_);
  }

  static bool is_call(const Value& value, std::string_view package, std::string_view name) {
    return value.kind == Value::Kind::call && value.bytes == name &&
           value.module.substr(0, value.module.find('.')) == package;
  }

  const Value& item(const Value& value, std::size_t place) const {
    if (place >= value.items.size()) throw unknown_layout();
    return *value.items[place];
  }

  const Value& state_of(const Value& value) const {
    if (value.state == nullptr) throw unknown_layout();
    return *value.state;
  }

  static const Value* entry(const Value& dictionary, std::string_view key) {
    for (std::size_t place = 0; place < dictionary.items.size(); place += 2) {
      if (dictionary.items[place]->bytes == key) return dictionary.items[place + 1];
    }
    return nullptr;
  }

  std::size_t checked_count(std::size_t classes) const {
    if (classes <= most_pickled_classes) return classes;
    throw InputError("{} has {} classes; the limit is {}", origin_, classes, most_pickled_classes);
  }

  std::size_t size_of(const Value& value) const {
    if (value.kind != Value::Kind::integer || std::cmp_greater(value.number, most_pickled_values) || value.number < 0) {
      throw parser_.damage();
    }
    return value.number;
  }

  std::vector<std::size_t> sizes_of(const Value& sequence) const {
    if (sequence.items.size() > 3) throw unknown_layout();
    std::vector<std::size_t> sizes(sequence.items.size());
    std::ranges::transform(sequence.items, sizes.begin(), [&](const Value* size) { return size_of(*size); });
    return sizes;
  }

  /// Protocol 2 has no bytes, and spells each as the letter of that number.
  std::string_view bytes_of(const Value& value) {
    if (!is_call(value, "_codecs", "encode")) return value.bytes;
    const auto text = item(value, 0).bytes;
    spend(text.size());
    auto& bytes = decoded_.emplace_back();
    for (std::size_t place = 0; place < text.size(); ++place) {
      const auto first = static_cast<unsigned char>(text[place]);
      const bool has_second = first >= 0x80 && place + 1 < text.size();
      bytes +=
          static_cast<char>(has_second ? (first << 6U) | (static_cast<unsigned char>(text[++place]) & 63U) : first);
    }
    return bytes;
  }

  /// One array can stand under many keys, so the file's size is no bound.
  void spend(std::size_t values) {
    spent_ += values;
    if (spent_ > most_pickled_values)
      throw InputError("{} is past the limit of {} values", origin_, most_pickled_values);
  }

  const Element* find_element(std::string_view name, std::string_view Element::* spelling) const {
    const auto* found = std::ranges::find(elements, name, spelling);
    if (found != elements.end()) return found;
    throw InputError("{} holds values of type {:?}; save maps as float32, and keys as int64", origin_,
                     name.substr(0, 40));
  }

  const Element* element_of_dtype(const Value& dtype) const {
    if (item(state_of(dtype), 1).bytes == ">") throw InputError("{} is big-endian; save it again", origin_);
    return find_element(item(dtype, 0).bytes, &Element::in_numpy);
  }

  /// Its state is a version, the shape, the type, whether the first axis runs fastest, and the bytes.
  Strided numpy_array(const Value& state) {
    Strided array{element_of_dtype(item(state, 2)), bytes_of(item(state, 4)), sizes_of(item(state, 1))};
    array.steps.resize(array.shape.size());
    std::size_t step = 1;
    for (std::size_t turn = 0; turn < array.shape.size(); ++turn) {
      const auto axis = item(state, 3).number != 0 ? turn : array.shape.size() - 1 - turn;
      array.steps[axis] = step;
      step *= array.shape[axis];
      if (step > array.bytes.size()) step = array.bytes.size() + 1;  // Which is refused, and cannot overflow.
    }
    return array;
  }

  /// Its arguments are the storage, the offset, the shape and the steps. The storage is a whole file of torch.save's
  /// first format: three pickles of header, one that describes it, one of its key, its length, and its bytes.
  Strided torch_tensor(const Value& call) {
    if (!is_call(item(call, 0), "torch", "_load_from_bytes")) throw unknown_layout();
    auto file = bytes_of(item(item(call, 0), 0));
    for (int header = 0; header < 3; ++header) parser_.parse(file);
    const auto* element = find_element(item(parser_.parse(file), 1).bytes, &Element::in_torch);
    parser_.parse(file);
    parser_.take(file, sizeof(std::int64_t) + (size_of(item(call, 1)) * element->bytes));
    return {element, file, sizes_of(item(call, 2)), sizes_of(item(call, 3))};
  }

  Strided array_of(const Value& value) {
    Strided array{};
    if (is_call(value, "numpy", "_reconstruct")) {
      array = numpy_array(state_of(value));
    } else if (is_call(value, "numpy", "scalar")) {
      array = {element_of_dtype(item(value, 0)), bytes_of(item(value, 1))};
    } else if (is_call(value, "torch", "_rebuild_tensor_v2")) {
      array = torch_tensor(value);
    } else {
      throw unknown_layout();
    }
    if (array.steps.size() != array.shape.size()) throw parser_.damage();
    if (std::ranges::count(array.shape, 0) > 0) return array;
    const auto stored = array.bytes.size() / array.element->bytes;
    std::size_t last = 0;
    std::size_t count = 1;
    for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
      last += (array.shape[axis] - 1) * array.steps[axis];
      count *= array.shape[axis];
      if (count > stored) throw parser_.damage();
    }
    if (last >= stored) throw parser_.damage();
    return array;
  }

  int label_of(double number) const {
    if (number >= 0 && number <= std::numeric_limits<int>::max() && number == std::floor(number)) {
      return static_cast<int>(number);
    }
    throw InputError("{} has the key {}; classes are whole numbers from 0", origin_, number);
  }

  int label_of(const Value& key) {
    auto number = static_cast<double>(key.number);
    if (key.kind != Value::Kind::integer) {
      const auto scalar = array_of(key);
      if (!scalar.shape.empty()) throw unknown_layout();
      scalar.element->widen(scalar.bytes, 1, {&number, 1});
    }
    return label_of(number);
  }

  void read_labels(const Value& keys, ClassMaps& maps) {
    if (keys.kind == Value::Kind::sequence) {
      maps.resize(checked_count(keys.items.size()));
      for (std::size_t place = 0; place < maps.size(); ++place) maps[place].label = label_of(item(keys, place));
      return;
    }
    const auto array = array_of(keys);
    if (array.shape.size() != 1) throw unknown_layout();
    std::vector<double> numbers(checked_count(array.shape[0]));
    array.element->widen(array.bytes, array.steps[0], numbers);
    maps.resize(numbers.size());
    for (std::size_t place = 0; place < maps.size(); ++place) maps[place].label = label_of(numbers[place]);
  }

  void read_stack(const Value& dictionary, const Value& keys, ClassMaps& maps) {
    read_labels(keys, maps);
    for (const char* name : {"high_res", "attn_highres", "cam"}) {
      const auto* stored = entry(dictionary, name);
      if (stored == nullptr) continue;
      const auto stack = array_of(*stored);
      if (stack.shape.size() != 3 || stack.shape[0] != maps.size()) {
        throw InputError("{} has {} keys, and '{}' of shape ({}); expected a map for each key", origin_, maps.size(),
                         name, fmt::join(stack.shape, ", "));
      }
      for (std::size_t place = 0; place < maps.size(); ++place) read_map(stack, place * stack.steps[0], maps[place]);
      return;
    }
    throw unknown_layout();
  }

  /// The last two axes, from the element `first`.
  void read_map(const Strided& array, std::size_t first, ClassMap& map) {
    map.set_shape({array.shape.end() - 2, array.shape.end()}, origin_);
    spend(map.pixels());
    map.values.resize(map.pixels());
    map.significant_bits = array.element->significant_bits;
    for (std::size_t y = 0; std::cmp_less(y, map.height); ++y) {
      const auto start = first + (y * array.steps[array.steps.size() - 2]);
      array.element->widen(array.bytes.substr(start * array.element->bytes), array.steps.back(),
                           std::span(map.values).subspan(y * map.width, map.width));
    }
  }

  const std::string& origin_;
  pickle::Parser parser_;
  std::deque<std::string> decoded_;
  std::size_t spent_ = 0;
};

}  // namespace

void parse_pickled_maps(std::string_view pickle, const std::string& origin, ClassMaps& maps) {
  DictionaryReader(origin).read(pickle, maps);
}

}  // namespace wsol
