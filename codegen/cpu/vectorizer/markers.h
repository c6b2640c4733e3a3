// Calls that the passes of the CPU backend leave for one another. None reaches machine code.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace moorea::cpu {

/// void(): the work-group barrier, as the builtin library names it.
constexpr llvm::StringLiteral kBarrier = "__moorea_barrier";
/// void(): lets the group's other gangs run, without releasing those that are at a barrier.
constexpr llvm::StringLiteral kYield = "moorea.yield";
/// The library's sub-group primitives.
constexpr llvm::StringLiteral kLane = "__moorea_lane";
constexpr llvm::StringLiteral kBallot = "__moorea_ballot";
constexpr llvm::StringLiteral kShuffle = "__moorea_shuffle";
constexpr llvm::StringLiteral kSubGroupBarrier = "__moorea_sub_group_barrier";
/// i64(i32): sign-extends a byte offset that is known to be far from wrapping, wherever it is used to reach memory.
constexpr llvm::StringLiteral kOffset = "moorea.offset";
/// i1(i1): whether the condition holds for every active item of the gang.
constexpr llvm::StringLiteral kAll = "moorea.all";

/// How far from wrapping a kOffset is.
constexpr int64_t kOffsetSlack = int64_t{1} << 23;

/// Of a cache line.
constexpr int64_t kLineBytes = 64;

/// The address spaces of the portable frontend target. Private memory shares 0 with generic pointers.
enum AddressSpace : uint8_t { kGenericSpace = 0, kGlobalSpace = 1, kLocalSpace = 3, kConstantSpace = 4 };

inline bool isCallTo(const llvm::Value* value, llvm::StringRef name) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  return call && call->getCalledOperand()->getName() == name;
}

inline bool pausesGang(const llvm::Instruction& call) { return isCallTo(&call, kBarrier) || isCallTo(&call, kYield); }

inline bool isSubGroupCall(const llvm::Instruction& call) {
  return isCallTo(&call, kLane) || isCallTo(&call, kBallot) || isCallTo(&call, kShuffle) ||
         isCallTo(&call, kSubGroupBarrier);
}

inline bool isPrefetch(const llvm::Instruction& instruction) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->getIntrinsicID() == llvm::Intrinsic::prefetch;
}

inline void createPrefetch(llvm::IRBuilderBase& ir, llvm::Value* pointer, int64_t bytesAhead) {
  llvm::Value* forReading = ir.getInt32(0);
  llvm::Value* intoEveryLevel = ir.getInt32(3);
  llvm::Value* asData = ir.getInt32(1);
  ir.CreateIntrinsic(llvm::Intrinsic::prefetch, {pointer->getType()},
                     {ir.CreatePtrAdd(pointer, ir.getInt64(bytesAhead)), forReading, intoEveryLevel, asData});
}

/// Whether an instruction has no effect on results, whatever its attributes say.
inline bool isHint(const llvm::Instruction& instruction) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->getType()->isVoidTy() &&
         (intrinsic->isAssumeLikeIntrinsic() || isPrefetch(instruction));
}

inline llvm::Value* createMarker(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                                 llvm::Value* operand) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  auto* marker = llvm::cast<llvm::Function>(module.getOrInsertFunction(name, result, operand->getType()).getCallee());
  marker->setDoesNotAccessMemory();
  marker->setDoesNotThrow();
  marker->setWillReturn();
  marker->addFnAttr(name == kAll ? llvm::Attribute::Convergent : llvm::Attribute::Speculatable);
  return builder.CreateCall(marker, operand);
}

}  // namespace moorea::cpu
