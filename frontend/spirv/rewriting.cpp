#include "frontend/spirv/rewriting.h"

#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <utility>

#include "device/abi/byte_io.h"

namespace moorea::spirv {
namespace {

/// Writes a module's code anew.
class Rewriter {
 public:
  explicit Rewriter(Module& module) : module_(module) {}

  void rewriteCode(void (Rewriter::*rule)(Instruction)) {
    for (Instruction& instruction : std::exchange(module_.code, {})) (this->*rule)(std::move(instruction));
  }

  void mend(Instruction instruction) {
    Words& operands = instruction.operands;
    const bool isBuiltin = instruction.op == spv::OpExtInst &&
                           module_.definition(operands[0]).op == spv::OpExtInstImport &&
                           module_.definition(operands[0]).textAt(0) == "OpenCL.std";
    if (isBuiltin && operands[1] == OpenCLLIB::Vloadn)
      pointTo(elementOf(module_.definition(instruction.type)), operands[3]);
    if (isBuiltin && operands[1] == OpenCLLIB::Vstoren) pointTo(elementOf(module_.typeOf(operands[2])), operands[4]);
    if (isBuiltin && operands[1] == OpenCLLIB::Printf) pointTo(elementOf(pointeeOf(operands[2])), operands[2]);
    keep(std::move(instruction));
  }

  void simplify(Instruction instruction) {
    if (instruction.op != spv::OpVariable && instruction.op != spv::OpLine && instruction.op != spv::OpNoLine)
      for (Instruction& store : std::exchange(initializers_, {})) keep(std::move(store));

    switch (instruction.op) {
      case spv::OpLifetimeStart:
      case spv::OpLifetimeStop: return;
      case spv::OpVariable: return declareVariable(std::move(instruction));
      case spv::OpCopyMemory: return copyByValue(instruction.operands);
      case spv::OpCopyMemorySized: return copyBytes(std::move(instruction));
      case spv::OpCompositeConstruct: return replace(instruction, construct(instruction));
      case spv::OpCopyLogical: return replace(instruction, copyAs(instruction.type, instruction.operands[0]));
      case spv::OpPtrEqual:
        return replace(instruction, onAddresses(spv::OpIEqual, instruction.type, instruction.operands));
      case spv::OpPtrNotEqual:
        return replace(instruction, onAddresses(spv::OpINotEqual, instruction.type, instruction.operands));
      case spv::OpPtrDiff: return replace(instruction, distance(instruction));
      case spv::OpVectorShuffle:
        if (module_.typeOf(instruction.operands[0]).result == module_.typeOf(instruction.operands[1]).result) break;
        return replace(instruction, shuffle(instruction));
      default: break;
    }
    keep(std::move(instruction));
  }

 private:
  void keep(Instruction instruction) { module_.code.push_back(std::move(instruction)); }
  Id emit(spv::Op op, Id type, Words operands) {
    return module_.define(module_.code.emplace_back(Instruction{op, type, 0, std::move(operands)}));
  }
  void replace(const Instruction& old, Id value) { keep({spv::OpCopyObject, old.type, old.result, {value}}); }

  // Zero unless `type` is a vector or an array.
  static Id elementOf(const Instruction& type) {
    return type.op == spv::OpTypeVector || type.op == spv::OpTypeArray ? type.operands[0] : 0;
  }

  const Instruction& pointeeOf(Id value) const {
    const Instruction& type = module_.typeOf(value);
    return type.op == spv::OpTypePointer ? module_.definition(type.operands[1]) : type;
  }

  void pointTo(Id element, Id& pointer) {
    const Instruction& type = module_.typeOf(pointer);
    if (!element || type.op != spv::OpTypePointer || type.operands[1] == element) return;
    pointer = emit(spv::OpBitcast, module_.declare(spv::OpTypePointer, 0, {type.operands[0], element}), {pointer});
  }

  // The translator would make a variable with an initializer global.
  void declareVariable(Instruction variable) {
    if (variable.operands.size() > 1)
      initializers_.push_back({spv::OpStore, 0, 0, {variable.result, variable.operands[1]}});
    variable.operands.resize(1);
    keep(std::move(variable));
  }

  // The target's and the source's memory operands, which start at `first`. One set is for both.
  static std::pair<Words, Words> memoryOperands(const Words& operands, size_t first) {
    if (operands.size() == first) return {};
    const auto second = operands.begin() + first + 1 + ((operands[first] & spv::MemoryAccessAlignedMask) != 0);
    const Words target(operands.begin() + first, second);
    return {target, second == operands.end() ? target : Words(second, operands.end())};
  }

  void copyByValue(const Words& operands) {
    auto [store, load] = memoryOperands(operands, 2);
    load.insert(load.begin(), operands[1]);
    store.insert(store.begin(), {operands[0], emit(spv::OpLoad, module_.typeOf(operands[1]).operands[1], load)});
    keep({spv::OpStore, 0, 0, store});
  }

  void copyBytes(Instruction copy) {
    if (const auto [target, source] = memoryOperands(copy.operands, 3); target != source) {
      copy.operands.resize(3);
      copy.operands.insert(
          copy.operands.end(),
          {((target[0] | source[0]) & spv::MemoryAccessVolatileMask) | spv::MemoryAccessAlignedMask, 1});
    }
    keep(std::move(copy));
  }

  Words memberTypes(const Instruction& type) const {
    if (type.op == spv::OpTypeStruct) return type.operands;
    const uint32_t count =
        type.op == spv::OpTypeVector ? type.operands[1] : module_.definition(type.operands[1]).operands[0];
    return Words(count, type.operands[0]);
  }

  void appendMembers(Words& members, Id composite) {
    const Words types = memberTypes(module_.typeOf(composite));
    for (uint32_t i = 0; i < types.size(); ++i)
      members.push_back(emit(spv::OpCompositeExtract, types[i], {composite, i}));
  }

  // A member of 0 stays undefined.
  Id assemble(Id type, const Words& members) {
    Id composite = module_.declare(spv::OpUndef, type, {});
    for (uint32_t i = 0; i < members.size(); ++i)
      if (members[i]) composite = emit(spv::OpCompositeInsert, type, {members[i], composite, i});
    return composite;
  }

  Id construct(const Instruction& instruction) {
    Words members;
    for (const Id part : instruction.operands) {
      if (module_.definition(instruction.type).op == spv::OpTypeVector && module_.typeOf(part).op == spv::OpTypeVector)
        appendMembers(members, part);
      else
        members.push_back(part);
    }
    return assemble(instruction.type, members);
  }

  Id shuffle(const Instruction& instruction) {
    Words all;
    appendMembers(all, instruction.operands[0]);
    appendMembers(all, instruction.operands[1]);
    Words chosen;
    for (const uint32_t index : std::span(instruction.operands).subspan(2))
      chosen.push_back(index < all.size() ? all[index] : 0);
    return assemble(instruction.type, chosen);
  }

  Id copyAs(Id type, Id value) {
    if (module_.typeOf(value).result == type) return value;
    Words members;
    appendMembers(members, value);
    const Words types = memberTypes(module_.definition(type));
    for (size_t i = 0; i < members.size(); ++i) members[i] = copyAs(types[i], members[i]);
    return assemble(type, members);
  }

  Id addressType() { return module_.declare(spv::OpTypeInt, 0, {64, 0}); }

  Id onAddresses(spv::Op op, Id type, const Words& pointers) {
    const Id address = addressType();
    return emit(
        op, type,
        {emit(spv::OpConvertPtrToU, address, {pointers[0]}), emit(spv::OpConvertPtrToU, address, {pointers[1]})});
  }

  // (a - b) / (&b[1] - b), in bytes, since only the target knows an element's size.
  Id distance(const Instruction& instruction) {
    const Id address = addressType();
    const Id base = instruction.operands[1];
    const Id next = emit(spv::OpPtrAccessChain, module_.typeOf(base).result,
                         {base, module_.declare(spv::OpConstant, address, {1, 0})});
    const Id elements = emit(
        spv::OpSDiv, address,
        {onAddresses(spv::OpISub, address, instruction.operands), onAddresses(spv::OpISub, address, {next, base})});
    return instruction.type == address ? elements : emit(spv::OpSConvert, instruction.type, {elements});
  }

  Module& module_;
  std::vector<Instruction> initializers_;
};

// The translator takes OpConstantNull only for composites and pointers, and the validator not as a struct's index.
void spellOutZero(const Module& module, Instruction& constant) {
  const Instruction& type = module.definition(constant.type);
  if (type.op == spv::OpTypeBool) constant.op = spv::OpConstantFalse;
  if (type.op != spv::OpTypeInt && type.op != spv::OpTypeFloat) return;
  constant.op = spv::OpConstant;
  constant.operands.resize(type.operands[0] > 32 ? 2 : 1);
}

// From results to the numbers by which an application names them.
std::map<Id, uint32_t> constantIds(const Module& module) {
  std::map<Id, uint32_t> ids;
  for (const Instruction& decoration : module.declarations)
    if (decoration.op == spv::OpDecorate && decoration.operands[1] == spv::DecorationSpecId)
      ids[decoration.operands[0]] = decoration.operands[2];
  return ids;
}

}  // namespace

void mendClangOutput(Module& module) {
  for (Instruction& declaration : module.declarations)
    if (declaration.op == spv::OpConstantNull) spellOutZero(module, declaration);
  Rewriter(module).rewriteCode(&Rewriter::mend);
}

std::vector<SpecializationConstant> listConstants(const Module& module) {
  std::vector<SpecializationConstant> constants;
  for (const auto& [result, id] : constantIds(module)) {
    const Instruction& constant = module.definition(result);
    Bytes value{std::byte{constant.op == spv::OpSpecConstantTrue}};
    if (constant.op == spv::OpSpecConstant)
      value = copyOf(std::as_bytes(std::span(constant.operands)).first(module.typeOf(result).operands[0] / 8));
    constants.push_back({id, std::move(value)});
  }
  return constants;
}

void setConstants(Module& module, const std::vector<SpecializationConstant>& values) {
  const std::map<Id, uint32_t> ids = constantIds(module);
  for (Instruction& constant : module.declarations) {
    const auto id = ids.find(constant.result);
    const auto given =
        id == ids.end() ? values.end() : std::ranges::find(values, id->second, &SpecializationConstant::id);
    if (given == values.end() || given->value.empty()) continue;
    if (constant.op == spv::OpSpecConstant) {
      std::ranges::fill(constant.operands, 0);
      std::memcpy(constant.operands.data(), given->value.data(),
                  std::min(given->value.size(), std::span(constant.operands).size_bytes()));
    } else {
      constant.op = given->value[0] == std::byte{0} ? spv::OpSpecConstantFalse : spv::OpSpecConstantTrue;
    }
  }
}

void simplifyForTranslator(Module& module) {
  std::erase_if(module.declarations, [](const Instruction& declaration) {
    return declaration.op == spv::OpDecorateString || declaration.op == spv::OpMemberDecorateString;
  });
  Rewriter(module).rewriteCode(&Rewriter::simplify);
}

}  // namespace moorea::spirv
