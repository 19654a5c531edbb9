// XXH3 of 64 bits, written from xxHash's specification, since no package offers that library's header to pip. The
// tests compare it with the library at every length.
#include "wsol/core/checksum.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace wsol {
namespace xxh3 {
namespace {

using Word = std::uint64_t;
using Bytes = const std::uint8_t*;
using Secret = std::array<std::uint8_t, 192>;

constexpr Secret default_secret{
    0xb8, 0xfe, 0x6c, 0x39, 0x23, 0xa4, 0x4b, 0xbe, 0x7c, 0x01, 0x81, 0x2c, 0xf7, 0x21, 0xad, 0x1c, 0xde, 0xd4,
    0x6d, 0xe9, 0x83, 0x90, 0x97, 0xdb, 0x72, 0x40, 0xa4, 0xa4, 0xb7, 0xb3, 0x67, 0x1f, 0xcb, 0x79, 0xe6, 0x4e,
    0xcc, 0xc0, 0xe5, 0x78, 0x82, 0x5a, 0xd0, 0x7d, 0xcc, 0xff, 0x72, 0x21, 0xb8, 0x08, 0x46, 0x74, 0xf7, 0x43,
    0x24, 0x8e, 0xe0, 0x35, 0x90, 0xe6, 0x81, 0x3a, 0x26, 0x4c, 0x3c, 0x28, 0x52, 0xbb, 0x91, 0xc3, 0x00, 0xcb,
    0x88, 0xd0, 0x65, 0x8b, 0x1b, 0x53, 0x2e, 0xa3, 0x71, 0x64, 0x48, 0x97, 0xa2, 0x0d, 0xf9, 0x4e, 0x38, 0x19,
    0xef, 0x46, 0xa9, 0xde, 0xac, 0xd8, 0xa8, 0xfa, 0x76, 0x3f, 0xe3, 0x9c, 0x34, 0x3f, 0xf9, 0xdc, 0xbb, 0xc7,
    0xc7, 0x0b, 0x4f, 0x1d, 0x8a, 0x51, 0xe0, 0x4b, 0xcd, 0xb4, 0x59, 0x31, 0xc8, 0x9f, 0x7e, 0xc9, 0xd9, 0x78,
    0x73, 0x64, 0xea, 0xc5, 0xac, 0x83, 0x34, 0xd3, 0xeb, 0xc3, 0xc5, 0x81, 0xa0, 0xff, 0xfa, 0x13, 0x63, 0xeb,
    0x17, 0x0d, 0xdd, 0x51, 0xb7, 0xf0, 0xda, 0x49, 0xd3, 0x16, 0x55, 0x26, 0x29, 0xd4, 0x68, 0x9e, 0x2b, 0x16,
    0xbe, 0x58, 0x7d, 0x47, 0xa1, 0xfc, 0x8f, 0xf8, 0xb8, 0xd1, 0x7a, 0xd0, 0x31, 0xce, 0x45, 0xcb, 0x3a, 0x8f,
    0x95, 0x16, 0x04, 0x28, 0xaf, 0xd7, 0xfb, 0xca, 0xbb, 0x4b, 0x40, 0x7e,
};
constexpr std::array<Word, 3> primes32{0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D};
constexpr std::array<Word, 5> primes64{0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x85EBCA77C2B2AE63,
                                       0x27D4EB2F165667C5};

template <typename Number = Word>
Word number_at(Bytes bytes) {
  Number number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

Word secret_at(std::size_t offset) { return number_at(&default_secret[offset]); }

Word folded_product(Word a, Word b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64U);
}

Word avalanche(Word hash) {
  hash = (hash ^ (hash >> 37U)) * 0x165667919E3779F9;
  return hash ^ (hash >> 32U);
}

Word avalanche_of_xxh64(Word hash) {
  hash = (hash ^ (hash >> 33U)) * primes64[1];
  hash = (hash ^ (hash >> 29U)) * primes64[2];
  return hash ^ (hash >> 32U);
}

Word of_up_to_16(Bytes input, Word length, Word seed) {
  if (length == 0) return avalanche_of_xxh64(seed ^ secret_at(56) ^ secret_at(64));
  if (length <= 3) {
    const Word combined =
        input[length - 1] | (length << 8U) | (Word{input[0]} << 16U) | (Word{input[length / 2]} << 24U);
    const Word key = static_cast<std::uint32_t>(secret_at(0) ^ secret_at(4));
    return avalanche_of_xxh64((key + seed) ^ combined);
  }
  if (length <= 8) {
    constexpr Word multiplier = 0x9FB21C651E98DF25;
    const Word spread_seed = seed ^ (Word{__builtin_bswap32(static_cast<std::uint32_t>(seed))} << 32U);
    const Word combined = number_at<std::uint32_t>(input + length - 4) | (number_at<std::uint32_t>(input) << 32U);
    Word hash = ((secret_at(8) ^ secret_at(16)) - spread_seed) ^ combined;
    hash = (hash ^ std::rotl(hash, 49) ^ std::rotl(hash, 24)) * multiplier;
    hash = (hash ^ ((hash >> 35U) + length)) * multiplier;
    return hash ^ (hash >> 28U);
  }
  const Word low = ((secret_at(24) ^ secret_at(32)) + seed) ^ number_at(input);
  const Word high = ((secret_at(40) ^ secret_at(48)) - seed) ^ number_at(input + length - 8);
  return avalanche(length + __builtin_bswap64(low) + high + folded_product(low, high));
}

Word of_up_to_240(Bytes input, Word length, Word seed) {
  const auto mix = [&](Word offset, Word secret) {
    return folded_product(number_at(input + offset) ^ (secret_at(secret) + seed),
                          number_at(input + offset + 8) ^ (secret_at(secret + 8) - seed));
  };
  Word hash = length * primes64[0];
  if (length <= 128) {
    for (Word i = 0; i <= (length - 1) / 32; ++i)
      hash += mix(16 * i, 32 * i) + mix(length - (16 * (i + 1)), (32 * i) + 16);
    return avalanche(hash);
  }
  for (Word i = 0; i < 8; ++i) hash += mix(16 * i, 16 * i);
  hash = avalanche(hash);
  for (Word i = 8; i < length / 16; ++i) hash += mix(16 * i, (16 * (i - 8)) + 3);
  return avalanche(hash + mix(length - 16, 119));
}

Word of_more(Bytes input, Word length, Word seed) {
  Secret secret;
  for (std::size_t offset = 0; offset < secret.size(); offset += 8) {
    const Word seeded = offset % 16 == 0 ? secret_at(offset) + seed : secret_at(offset) - seed;
    std::memcpy(&secret[offset], &seeded, sizeof seeded);
  }
  std::array<Word, 8> lanes{primes32[2], primes64[0], primes64[1], primes64[2],
                            primes64[3], primes32[1], primes64[4], primes32[0]};
  const auto add_stripe = [&](Bytes stripe, Bytes key) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      const Word keyed = number_at(stripe + (8 * lane)) ^ number_at(key + (8 * lane));
      lanes[lane] += number_at(stripe + (8 * (lane ^ 1U))) + ((keyed & 0xFFFFFFFF) * (keyed >> 32U));
    }
  };
  constexpr Word stripes_in_block = 16;
  for (Word stripe = 0; stripe < (length - 1) / 64; ++stripe) {
    add_stripe(input + (64 * stripe), &secret[8 * (stripe % stripes_in_block)]);
    if ((stripe + 1) % stripes_in_block != 0) continue;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      lanes[lane] = (lanes[lane] ^ (lanes[lane] >> 47U) ^ number_at(&secret[128 + (8 * lane)])) * primes32[0];
    }
  }
  add_stripe(input + length - 64, &secret[121]);
  Word hash = length * primes64[0];
  for (std::size_t lane = 0; lane < lanes.size(); lane += 2) {
    const Bytes key = &secret[11 + (8 * lane)];
    hash += folded_product(lanes[lane] ^ number_at(key), lanes[lane + 1] ^ number_at(key + 8));
  }
  return avalanche(hash);
}

}  // namespace
}  // namespace xxh3

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  const auto* input = reinterpret_cast<const std::uint8_t*>(bytes.data());
  if (bytes.size() <= 16) return xxh3::of_up_to_16(input, bytes.size(), seed);
  if (bytes.size() <= 240) return xxh3::of_up_to_240(input, bytes.size(), seed);
  return xxh3::of_more(input, bytes.size(), seed);
}

}  // namespace wsol
