// Memory instructions. One set of rows, named as the flat instructions are, serves every kind of memory.
#include <algorithm>

#include "device/abi/text.h"
#include "device/engine/translate/builder.h"

namespace moorea::engine {
namespace {

constexpr Operand constant(u32 value) { return Operand::constant(value); }

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// The bytes that a lane moves in the operation of this name.
unsigned bytesOf(std::string_view operation) {
  if (operation.starts_with("atomic")) return operation.ends_with("_x2") ? 8 : 4;
  if (operation.ends_with("byte")) return 1;
  if (operation.ends_with("short")) return 2;
  if (operation.ends_with("x16")) return 64;
  return operation.ends_with("dword") ? 4 : 4 * (operation.back() - '0');
}

/// Where an instruction's lanes point.
struct Place {
  Access access;
  Operand index;
  Operand base;
  Operand scalarOffset;
  i32 offset = 0;
};

/// A name from which "_d16" and "_d16_hi" have been taken: they choose one half of the register.
struct Operation {
  explicit Operation(std::string_view full)
      : name(full.substr(0, full.find("_d16"))), inHalf(name != full), inHighHalf(full.ends_with("_hi")) {}

  std::string name;
  bool inHalf;
  bool inHighHalf;
};

class MemoryExpander {
 public:
  explicit MemoryExpander(Builder& builder)
      : builder_(builder),
        instruction_(builder.instruction()),
        fields_(instruction_.memory),
        name_(instruction_.mnemonic.substr(instruction_.mnemonic.find('_') + 1)) {}

  void expand() {
    if (contains(name_, "inv") || name_.starts_with("dcache") || name_.starts_with("atc") || name_ == "nop") return;
    switch (instruction_.format) {
      case Format::Smem: return scalarMemory();
      case Format::Ds: return localMemory();
      case Format::Mubuf: return vectorMemory(bufferPlace());
      default: return vectorMemory(flatPlace());
    }
  }

 private:
  void access(std::string_view operation, const Place& place, Operand dst, Operand data) {
    Step& step = builder_.add(operation, dst, {place.index, place.base, data, place.scalarOffset});
    if (place.access.addressing <= Addressing::Based) {
      step.src[1] = place.base.part(0);
      step.src[3] = place.base.part(1);
    }
    step.isGlobal = instruction_.format == Format::Global || builder_.generation() < Generation::Gfx9;
    step.access = place.access;
    step.access.bytes = bytesOf(operation);
    step.immediate = place.offset;
  }

  unsigned wordsFor(std::string_view operation) const {
    builder_.row(operation);
    return divideUp(bytesOf(operation), 4);
  }

  void load(Operation operation, const Place& place, u16 result) {
    if (operation.name == "load_short") operation.name = "load_ushort";
    const Operand own = builder_.registers(result, wordsFor(operation.name));
    if (!operation.inHalf) return access(operation.name, place, own, {});
    Operand loaded = builder_.vectorTemporary();
    access(operation.name, place, loaded, {});
    if (operation.inHighHalf) loaded = builder_.compute("v_lshlrev_b32", {constant(16), loaded});
    builder_.add("v_bfi_b32", own, {constant(operation.inHighHalf ? 0xffff'0000 : 0xffff), loaded, own});
  }

  void store(const Operation& operation, const Place& place, u16 data) {
    Operand value = builder_.registers(data, wordsFor(operation.name));
    if (operation.inHighHalf) value = builder_.compute("v_lshrrev_b32", {constant(16), value});
    access(operation.name, place, {}, value);
  }

  Place flatPlace() {
    Place place{.offset = instruction_.immediate};
    const bool hasBase = fields_.base != code::kNone;
    if (instruction_.format == Format::Scratch) {
      place.access.addressing = Addressing::Private;
      place.index = builder_.source(hasBase ? fields_.base : fields_.address, Type::B32);
      return place;
    }
    place.access.addressing = hasBase ? Addressing::Based : Addressing::Flat;
    place.index = builder_.registers(fields_.address, hasBase ? 1 : 2);
    place.base = hasBase ? builder_.registers(fields_.base, 2) : Operand::constant(0, 2);
    return place;
  }

  Place bufferPlace() {
    if (fields_.hasFullAddress) {
      const Operand descriptor = builder_.registers(fields_.base, 4);
      const Operand offset = builder_.source(fields_.scalarOffset, Type::B32);
      return {.index = builder_.registers(fields_.address, 2),
              .base = builder_.compute("buffer_base", {descriptor.part(0), descriptor.part(1), offset}),
              .offset = instruction_.immediate};
    }
    const unsigned words = fields_.hasIndex + fields_.hasOffset;
    return {.access = {.addressing = Addressing::Buffer, .hasOffset = fields_.hasOffset, .hasIndex = fields_.hasIndex},
            .index = words ? builder_.registers(fields_.address, words) : Operand(),
            .base = builder_.registers(fields_.base, 4),
            .scalarOffset = builder_.source(fields_.scalarOffset, Type::B32),
            .offset = instruction_.immediate};
  }

  /// A word for each lane, from the address in M0 on.
  Place placeByLane(i32 offset) {
    const Operand lower = builder_.compute("v_mbcnt_lo_u32_b32", {constant(~0U), constant(0)});
    const Operand lane = builder_.compute("v_mbcnt_hi_u32_b32", {constant(~0U), lower});
    return localPlace(builder_.compute("v_lshl_add_u32", {lane, constant(2), addressInM0()}), offset);
  }

  Operand addressInM0() { return builder_.compute("v_and_b32", {kM0, constant(0xffff)}); }

  static Place localPlace(Operand index, i32 offset) {
    return {.access = {.addressing = Addressing::Local}, .index = index, .offset = offset};
  }

  void vectorMemory(const Place& place) {
    if (name_.starts_with("store")) return store(Operation(name_), place, fields_.data[0]);
    const unsigned words = wordsFor(Operation(name_).inHalf ? "load_dword" : name_);
    if (name_.starts_with("atomic")) {
      const Operand data = builder_.registers(fields_.data[0], contains(name_, "cmpswap") ? 2 * words : words);
      const Operand old =
          fields_.coherent ? builder_.registers(instruction_.result, words) : builder_.vectorTemporary(words);
      return access(name_, place, old, data);
    }
    if (fields_.coherent) builder_.add("poll");
    if (!fields_.toLocal) return load(Operation(name_), place, instruction_.result);
    const Operand loaded = builder_.vectorTemporary(words);
    access(name_, place, loaded, {});
    access("store_dword", placeByLane(place.offset), {}, loaded.part(0));
  }

  void scalarMemory() {
    if (name_.starts_with("mem")) {
      builder_.add(instruction_.mnemonic, builder_.registers(instruction_.result, 2));
      return;
    }
    const Operand offset =
        fields_.scalarOffset == code::kNone ? constant(0) : builder_.source(fields_.scalarOffset, Type::B32);
    if (!name_.starts_with("load")) return scalarMemoryByOneLane(offset);
    if (fields_.coherent) builder_.add("poll");
    const unsigned bytes = bytesOf(name_);
    Step& step = builder_.add(instruction_.mnemonic, builder_.registers(instruction_.result, bytes / 4),
                              {builder_.registers(fields_.base, 2), offset});
    step.access.bytes = bytes;
    step.immediate = instruction_.immediate;
  }

  /// Compilers hardly use the other scalar memory instructions, so one lane of a vector row does their work.
  void scalarMemoryByOneLane(Operand offset) {
    const bool inBuffer = name_.starts_with("buffer_");
    const std::string_view operation = inBuffer ? name_.substr(name_.find('_') + 1) : name_;
    if (operation.starts_with("scratch")) throw Unsupported();
    builder_.lanes = Operand::constant(1, 2);
    Place place{.access = {.addressing = inBuffer ? Addressing::Buffer : Addressing::Based, .hasOffset = true},
                .index = builder_.compute("v_mov_b32", {offset}),
                .base = builder_.registers(fields_.base, inBuffer ? 4 : 2),
                .scalarOffset = constant(0),
                .offset = instruction_.immediate};
    const unsigned words = bytesOf(operation) / 4;
    const Operand own = builder_.registers(instruction_.result, contains(operation, "cmpswap") ? 2 * words : words);
    const Operand staged = builder_.vectorTemporary(own.words);
    if (operation.starts_with("load")) {
      for (unsigned i = 0; i < words; ++i, place.offset += 4) access("load_dword", place, staged.part(i), {});
    } else {
      builder_.move(staged, own);
      if (operation.starts_with("store")) return access(operation, place, {}, staged);
      access(operation, place, staged.part(0, words), staged);
      if (!fields_.coherent) return;
    }
    for (unsigned i = 0; i < words; ++i) builder_.add("v_readlane_b32", own.part(i), {staged.part(i), constant(0)});
  }

  void localMemory() {
    if (fields_.globalShare || contains(name_, "src2")) throw Unsupported();
    const Operand address = builder_.registers(fields_.address, 1);
    if (name_ == "swizzle_b32") {
      const Operand pattern{.kind = Operand::Kind::SwizzlePattern, .value = static_cast<u16>(instruction_.immediate)};
      builder_.add("pull_by_pattern", builder_.registers(instruction_.result, 1), {address, pattern}).flag =
          builder_.scalarTemporary(builder_.maskWords());
    } else if (name_.ends_with("permute_b32")) {
      builder_
          .add(instruction_.mnemonic, builder_.registers(instruction_.result, 1),
               {address, builder_.registers(fields_.data[0], 1)})
          .immediate = instruction_.immediate;
    } else if (name_ == "append" || name_ == "consume") {
      localCounter();
    } else if (name_.starts_with("read2") || name_.starts_with("write2") || name_.starts_with("wrxchg2")) {
      localPair(address);
    } else {
      const Place place =
          contains(name_, "addtid") ? placeByLane(instruction_.immediate) : localPlace(address, instruction_.immediate);
      localSingle(place, instruction_.result, fields_.data[0]);
    }
  }

  void localSingle(const Place& place, u16 result, u16 data) {
    constexpr std::pair<std::string_view, std::string_view> kParts[] = {
        {"b8", "byte"},    {"b16", "short"}, {"u8", "ubyte"},    {"i8", "sbyte"},    {"u16", "ushort"},
        {"i16", "sshort"}, {"b32", "dword"}, {"b64", "dwordx2"}, {"b96", "dwordx3"}, {"b128", "dwordx4"}};
    Operation operation(name_);
    const std::string type = operation.name.substr(operation.name.rfind('_') + 1);
    const bool reads = name_.starts_with("read");
    if (!reads && !name_.starts_with("write")) return localAtomic(place, type, result, data);
    const auto* part = std::ranges::find_if(kParts, [&](const auto& entry) { return entry.first == type; });
    operation.name = concat(reads ? "load_" : "store_", part->second);
    return reads ? load(operation, place, result) : store(operation, place, data);
  }

  void localPair(Operand address) {
    const unsigned words = name_.ends_with("b64") ? 2 : 1;
    const unsigned unit = 4 * words * (contains(name_, "st64") ? 64 : 1);
    // The first result may overwrite the address.
    if (!name_.starts_with("write") && builder_.registers(instruction_.result, words).overlaps(address)) {
      if (name_.starts_with("read")) {
        for (const unsigned i : {1, 0}) localHalfOfPair(address, i, words, unit);
        return;
      }
      address = builder_.compute("v_mov_b32", {address});
    }
    for (const unsigned i : {0, 1}) localHalfOfPair(address, i, words, unit);
  }

  void localHalfOfPair(Operand address, unsigned which, unsigned words, unsigned unit) {
    const i32 offset = (instruction_.immediate >> 8 * which & 0xff) * unit;
    localSingle(localPlace(address, offset), instruction_.result + which * words, fields_.data[which]);
  }

  void localAtomic(const Place& place, std::string_view type, u16 result, u16 data) {
    std::string verb(name_.substr(0, name_.find('_')));
    const unsigned words = type.ends_with("64") ? 2 : 1;
    Operand operands = builder_.registers(data, words);
    if (verb == "cmpst" || verb == "mskor" || verb == "wrap") {
      const Operand both = builder_.vectorTemporary(2 * words);
      builder_.move(both.part(0, words), builder_.registers(fields_.data[1], words));
      builder_.move(both.part(words, words), operands);
      operands = both;
    }
    if (verb == "cmpst") verb = "cmpswap";
    if (verb.starts_with("wrxchg")) verb = "swap";
    if (type[0] == 'f' || verb == "min" || verb == "max") verb.insert(0, 1, type[0] == 'i' ? 's' : type[0]);
    const Operand old = contains(name_, "_rtn") ? builder_.registers(result, words) : builder_.vectorTemporary(words);
    access(concat("atomic_", verb, words == 2 ? "_x2" : ""), place, old, operands);
  }

  /// Each active lane counts one, and all get the value from before.
  void localCounter() {
    const Operand old = builder_.vectorTemporary();
    access(name_ == "append" ? "atomic_add" : "atomic_sub", localPlace(addressInM0(), instruction_.immediate), old,
           constant(1));
    const Operand first = builder_.add("v_readfirstlane_b32", builder_.scalarTemporary(), {old}).dst;
    builder_.move(builder_.registers(instruction_.result, 1), first);
  }

  Builder& builder_;
  const Instruction& instruction_;
  const MemoryFields& fields_;
  std::string_view name_;  ///< The mnemonic without its first word.
};

}  // namespace

void expandMemory(Builder& builder) { MemoryExpander(builder).expand(); }

}  // namespace moorea::engine
