// The loops of vector_loops.hpp. vector_loops.cpp includes this file once for each instruction set, in a namespace that
// has the vector types and the few operations that differ between them.

constexpr int byte_lanes = sizeof(Bytes);
constexpr int double_lanes = sizeof(Doubles) / sizeof(double);
constexpr int int_lanes = sizeof(Ints) / sizeof(std::int32_t);
constexpr int levels_at_once = 16;

template <typename Vector>
[[gnu::always_inline]] inline Vector load(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <typename Vector>
[[gnu::always_inline]] inline void store(Vector vector, void* to) {
  std::memcpy(to, &vector, sizeof vector);
}

/// The lanes 0, 1, 2 and so on.
template <typename Vector>
[[gnu::always_inline]] inline Vector lane_numbers() {
  Vector numbers{};
  for (std::size_t lane = 0; lane < sizeof numbers / sizeof numbers[0]; ++lane) numbers[lane] = lane;
  return numbers;
}

template <typename Vector>
[[gnu::always_inline]] inline Vector higher(Vector a, Vector b) {
  return a > b ? a : b;
}

template <typename Vector>
[[gnu::always_inline]] inline Vector lower(Vector a, Vector b) {
  return a < b ? a : b;
}

template <typename Vector>
[[gnu::always_inline]] inline bool is_all_set(Vector mask) {
  return bits_of(reinterpret_cast<Bytes>(~mask)) == 0;
}

bool are_within(std::span<const double> values, ValueRange range) {
  auto is_within = Doubles{} == Doubles{};
  std::size_t i = 0;
  for (; i + double_lanes <= values.size(); i += double_lanes) {
    const auto some = load<Doubles>(&values[i]);
    is_within &= (some >= range.lowest) & (some <= range.highest);
  }
  for (; i < values.size(); ++i) {
    if (!(values[i] >= range.lowest && values[i] <= range.highest)) return false;
  }
  return is_all_set(is_within);
}

/// Two vectors at a time, since each minimum waits for the one before it.
[[gnu::always_inline]] inline void widen_range(std::span<const double> values, ValueRange& range) {
  auto lowest = Doubles{} + range.lowest;
  auto highest = Doubles{} + range.highest;
  std::size_t i = 0;
  for (; i + (2 * double_lanes) <= values.size(); i += 2 * double_lanes) {
    const auto one = load<Doubles>(&values[i]);
    const auto other = load<Doubles>(&values[i + double_lanes]);
    lowest = lower(lowest, lower(one, other));
    highest = higher(highest, higher(one, other));
  }
  for (; i < values.size(); ++i) range = {lower(range.lowest, values[i]), higher(range.highest, values[i])};
  for (int lane = 0; lane < double_lanes; ++lane) {
    range = {lower<double>(range.lowest, lowest[lane]), higher<double>(range.highest, highest[lane])};
  }
}

ValueRange range_of(std::span<const double> values) {
  ValueRange range{values.front(), values.front()};
  widen_range(values, range);
  return range;
}

void widen(std::span<const float> values, double* widened) {
  for (std::size_t i = 0; i < values.size(); ++i) widened[i] = values[i];
}

void mix_rows(const std::array<const double*, 4>& rows, const std::array<double, 4>& weights, std::span<double> mixed,
              ValueRange& range) {
  const auto [a, b, c, d] = rows;
  const auto [of_a, of_b, of_c, of_d] = weights;
  double* __restrict out = mixed.data();
  for (std::size_t x = 0; x < mixed.size(); ++x) out[x] = (a[x] * of_a) + (b[x] * of_b) + (c[x] * of_c) + (d[x] * of_d);
  widen_range(mixed, range);
}

void rescale(std::span<double> map, ValueRange ends) {
  const double length = ends.highest - ends.lowest;
  for (int i = 0; i < map_pixels; i += double_lanes) {
    const auto raised = higher(load<Doubles>(&map[i]) - ends.lowest, Doubles{});
    store(lower(raised / length, Doubles{} + 1), &map[i]);
  }
}

/// Scores below 1 are the doubles whose upper 32 bits are below those of 1, which one instruction can watch for.
class ScoreWatch {
 public:
  [[gnu::always_inline]] void see(const double* scores) { highest_ = higher(highest_, load<Words>(scores)); }

  /// Of the scores that were seen. They are read again only if one is 1, -0 or no score.
  [[gnu::always_inline]] bool are_scores(std::span<const double> seen) const {
    constexpr auto upper_half_of_one = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(1.0) >> 32U);
    const auto is_lower_half = lane_numbers<Words>() % 2 == 0;
    return is_all_set((highest_ < upper_half_of_one) | is_lower_half) || are_within(seen, {0, 1});
  }

 private:
  Words highest_{};
};

/// `count` is a multiple of `levels_at_once`.
[[gnu::always_inline]] inline bool quantise_whole(const double* scores, int count, const double* wanted_later,
                                                  std::uint8_t* levels) {
  ScoreWatch watch;
  for (int x = 0; x < count; x += levels_at_once) {
    __builtin_prefetch(wanted_later + x);
    __builtin_prefetch(wanted_later + x + (levels_at_once / 2));
    for (int i = 0; i < levels_at_once; i += double_lanes) watch.see(scores + x + i);
    store_levels(scores + x, levels + x);
  }
  return watch.are_scores({scores, static_cast<std::size_t>(count)});
}

bool quantise(std::span<const double> scores, std::uint8_t* levels) {
  const auto rest = scores.last(scores.size() % levels_at_once);
  const auto whole = static_cast<int>(scores.size() - rest.size());
  if (!quantise_whole(scores.data(), whole, scores.data(), levels) || !are_within(rest, {0, 1})) return false;
  for (std::size_t x = whole; x < scores.size(); ++x) levels[x] = static_cast<std::uint8_t>(scores[x] * 255);
  return true;
}

void mark_above(const std::uint8_t* levels, std::uint8_t cut, std::span<std::uint64_t> bits) {
  for (auto& word : bits) {
    std::uint64_t at_most = 0;
    for (int bit = 0; bit < 64; bit += byte_lanes, levels += byte_lanes) {
      at_most |= bits_of(reinterpret_cast<Bytes>(load<Bytes>(levels) <= cut)) << bit;
    }
    word = ~at_most;
  }
}

[[gnu::always_inline]] inline void find_turns(const std::uint8_t* line, Relief::Turns& turns) {
  auto* next = turns.columns.data();
  *next++ = 0;
  *next++ = 0;
  std::uint64_t starts_rising = 1;
#pragma GCC unroll 4
  for (int word = 0; word < Relief::stride; word += 64) {
    std::uint64_t rises = 0;
    std::uint64_t falls = word + 64 < map_side ? 0 : std::uint64_t{1} << ((map_side - 1) % 64);
#pragma GCC unroll 4
    for (int bit = 0; bit < 64; bit += byte_lanes) {
      if (word + bit >= map_side) break;
      // With the top bit flipped, levels compare as signed bytes, which takes one instruction.
      const auto here = reinterpret_cast<SignedBytes>(load<Bytes>(line + word + bit) ^ 128);
      const auto right = reinterpret_cast<SignedBytes>(load<Bytes>(line + word + bit + 1) ^ 128);
      rises |= bits_of(reinterpret_cast<Bytes>(right > here)) << bit;
      falls |= bits_of(reinterpret_cast<Bytes>(right < here)) << bit;
    }
    // The addition's carries take each rise across the plateau that follows it.
    const auto flats = ~(rises | falls);
    const auto was_rising = (~falls + rises + starts_rising) ^ flats;
    starts_rising = (rises | (flats & was_rising)) >> 63U;
    auto found = (was_rising & falls) | (~was_rising & rises);
    auto* const end = next + __builtin_popcountll(found);
    do {  // Four at a time, needed or not, which spares most of the mispredicted branches.
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, found &= found - 1) *next++ = word + lowest_bit(found);
    } while (found != 0);
    next = end;
  }
  *next++ = map_side - 1;
  *next++ = map_side - 1;
  turns.count = static_cast<int>(next - turns.columns.data());
}

bool build_relief(const double* scores, Relief& relief) {
  bool are_scores = true;
  Bytes peak{};
  // One loop, so that waiting for the map to arrive from memory overlaps the rest. Each stage lags the one before it,
  // whose stores it would otherwise wait for.
  for (int y = 0; y < map_side + 3; ++y) {
    if (y < map_side) {
      const int later = lower(y + 2, map_side - 1);
      are_scores &=
          quantise_whole(scores + (y * map_side), map_side, scores + (later * map_side), relief.line((2 * y) + 1));
    }
    if (const int line = 2 * (y - 1); line >= 0 && line < Relief::line_count) {
      for (int x = 0; x < map_side; x += byte_lanes) {
        const auto of_both = higher(load<Bytes>(relief.line(line - 1) + x), load<Bytes>(relief.line(line + 1) + x));
        store(of_both, relief.line(line) + x);
        peak = higher(peak, of_both);
      }
    }
    for (int line = higher((2 * y) - 5, 0); line < (2 * y) - 3; ++line) {
      find_turns(relief.line(line), relief.turns[line]);
    }
  }
  relief.peak = 0;
  for (int lane = 0; lane < byte_lanes; ++lane) relief.peak = higher<int>(relief.peak, peak[lane]);
  return are_scores;
}

void raise_columns(const Relief& relief, Side side, std::span<const Segment> segments, Profile* profiles) {
  const auto flip = static_cast<std::uint8_t>(side);
  const auto lanes = lane_numbers<Bytes>();
  for (const auto segment : segments) {
    const auto* line = relief.line(segment.line);
    auto* highest = &profiles[segment.basin].highest[Profile::first_column];
    const auto width = static_cast<std::uint8_t>(segment.last - segment.first);
    // Aligned, so that the next row's load is served by this row's store.
    for (int x = segment.first & -byte_lanes; x <= segment.last; x += byte_lanes) {
      const auto is_inside = lanes + static_cast<std::uint8_t>(x - segment.first) <= width;
      const auto levels = (load<Bytes>(line + x) ^ flip) & reinterpret_cast<Bytes>(is_inside);
      store(higher(load<Bytes>(highest + x), levels), highest + x);
    }
  }
}

void raise_ious(std::span<const Extent> extents, Side side, const Box& truth, double* best) {
  static_assert(sizeof(Extent) == sizeof(std::int32_t) && int_lanes <= overrun);
  const int margin = side == Side::background ? 1 : 0;
  const double truth_area = (truth.x1 - truth.x0 + 1.0) * (truth.y1 - truth.y0 + 1.0);
  constexpr Ints zeros{};
  const auto count = static_cast<int>(extents.size());
  for (int i = 0; i < count; i += int_lanes) {
    const auto packed = load<Ints>(&extents[i]);
    // These boxes end before (x1, y1).
    const auto x0 = (packed & 255) - margin;
    const auto y0 = ((packed >> 8) & 255) - margin;
    const auto x1 = lower(((packed >> 16) & 255) + 2 + margin, zeros + map_side);
    const auto y1 = lower(((packed >> 24) & 255) + 2 + margin, zeros + map_side);
    const auto width = higher(lower(x1, zeros + (truth.x1 + 1)) - higher(x0, zeros + truth.x0), zeros);
    const auto height = higher(lower(y1, zeros + (truth.y1 + 1)) - higher(y0, zeros + truth.y0), zeros);
    const auto is_wanted = lane_numbers<Ints>() < count - i;
    const auto shared = to_doubles((width * height) & is_wanted);
    const auto area = to_doubles(((x1 - x0) * (y1 - y0)) & is_wanted);
    for (int half = 0; half < 2; ++half) {
      double* place = best + i + (half * double_lanes);
      store(higher(shared[half] / (area[half] + truth_area - shared[half]), load<Doubles>(place)), place);
    }
  }
}

/// The bin of a score in [0, 1], by the edges as the thresholds compute them.
inline int exact_bin(double score, double interval, int bins) {
  if (score == 1) return bins - 2;
  const auto nearest =
      static_cast<int>((score / interval) + 0.5);  // NOLINT(bugprone-incorrect-roundings): never below 0.
  return lower(score < nearest * interval ? nearest - 1 : nearest, bins - 3);
}

bool find_slots(const double* scores, const std::uint8_t* truth, double interval, int bins, std::int32_t* slots) {
  // A score's place among the bins, in fixed point, tells its bin unless it is within a last place of an edge.
  constexpr int fraction_bits = 14;
  constexpr int fraction_mask = (1 << fraction_bits) - 1;
  const double scale = (1 << fraction_bits) / interval;
  const int place_of_one = static_cast<int>(scale);
  ScoreWatch watch;
  for (int x = 0; x < map_side; x += int_lanes) {
    watch.see(scores + x);
    watch.see(scores + x + double_lanes);
    const auto place = truncate_products(scores + x, scale);
    const auto kind = load_as_ints(truth + x);
    const auto first_slot = ((kind != mask_foreground) & bins) + ((kind > mask_foreground) & bins);
    auto bin = place >> fraction_bits;
    const auto is_near_edge = (((place + 1) & fraction_mask) < 2) & (place > 0);
    if (!is_all_set(~is_near_edge & (place < place_of_one))) [[unlikely]] {
      if (!are_within({scores + x, int_lanes}, {0, 1})) return false;
      std::array<std::int32_t, int_lanes> exact;
      for (int lane = 0; lane < int_lanes; ++lane) exact[lane] = exact_bin(scores[x + lane], interval, bins);
      bin = load<Ints>(exact.data());
    }
    store(bin + first_slot, slots + x);
  }
  return watch.are_scores({scores, map_side});
}

void add_weighted(std::span<const std::uint16_t> values, std::uint32_t weight, std::uint32_t* sums) {
  using HalfWords [[gnu::vector_size(sizeof(Words) / 2)]] = std::uint16_t;
  std::size_t i = 0;
  for (; i + int_lanes <= values.size(); i += int_lanes) {
    store(load<Words>(sums + i) + (weight * __builtin_convertvector(load<HalfWords>(&values[i]), Words)), sums + i);
  }
  for (; i < values.size(); ++i) sums[i] += weight * values[i];
}
