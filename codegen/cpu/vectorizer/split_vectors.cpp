#include "codegen/cpu/vectorizer/split_vectors.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <numeric>

#include "codegen/cpu/vectorizer/markers.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr uint64_t kMostUnrolledPieces = 64;

unsigned lengthOf(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

Value* createSplitCast(IRBuilderBase& ir, Value* source, Type* type) {
  const unsigned from = source->getType()->getScalarSizeInBits();
  const unsigned to = type->getScalarSizeInBits();
  const unsigned piece = std::gcd(from, to);
  Value* result = PoisonValue::get(type);
  for (unsigned index = 0; index < lengthOf(type); ++index) {
    Value* element = ir.getIntN(to, 0);
    for (unsigned bit = 0; bit < to; bit += piece) {
      const unsigned position = index * to + bit;
      Value* bits = source->getType()->isVectorTy() ? ir.CreateExtractElement(source, position / from) : source;
      // An unset component, such as the fourth of a char3, must not spoil its neighbours.
      if (from < to) bits = ir.CreateFreeze(bits);
      bits = ir.CreateTrunc(ir.CreateLShr(ir.CreateBitCast(bits, ir.getIntNTy(from)), position % from),
                            ir.getIntNTy(piece));
      element = ir.CreateOr(ir.CreateShl(ir.CreateZExt(bits, element->getType()), bit), element);
    }
    element = ir.CreateBitCast(element, type->getScalarType());
    result = type->isVectorTy() ? ir.CreateInsertElement(result, element, index) : element;
  }
  return result;
}

// The type in which a value moves through memory best, if that is not its own.
Type* memoryForm(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const uint64_t bits = type->getPrimitiveSizeInBits();
  if (access.isAtomic() || bits < 16 || bits % 16 != 0) return nullptr;
  const auto pieces = [&](unsigned pieceBits) -> Type* {
    Type* piece = Type::getIntNTy(type->getContext(), pieceBits);
    return bits == pieceBits ? piece : FixedVectorType::get(piece, bits / pieceBits);
  };
  // Private arrays can be interleaved only if no access straddles a granule.
  if (getLoadStoreAddressSpace(&access) == kGenericSpace) {
    const uint64_t piece = std::gcd(bits, std::min<uint64_t>(64, 8 * getLoadStoreAlignment(&access).value()));
    return piece < type->getScalarSizeInBits() ? pieces(piece) : nullptr;
  }
  if (type->getScalarSizeInBits() > 64) return pieces(std::gcd(bits, uint64_t{32}));
  if (type->isVectorTy() && type->getScalarSizeInBits() < 32 && (bits == 16 || bits % 32 == 0))
    return pieces(std::min<uint64_t>(bits, 32));
  return nullptr;
}

void changeMemoryForm(Instruction& access, Type* form) {
  IRBuilder<> ir(&access);
  if (isa<StoreInst>(access)) return access.setOperand(0, createSplitCast(ir, access.getOperand(0), form));
  Instruction* load = ir.Insert(access.clone());
  load->mutateType(form);
  load->dropUBImplyingAttrsAndMetadata({LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  load->dropPoisonGeneratingMetadata();
  access.replaceAllUsesWith(createSplitCast(ir, load, access.getType()));
  access.eraseFromParent();
}

// Pieces of a copy that may overlap are all read before any is written.
void copyPieces(IRBuilderBase& ir, MemIntrinsic& call, uint64_t pieceBytes, ArrayRef<Value*> indices) {
  Type* piece = ir.getIntNTy(8 * pieceBytes);
  SmallVector<Value*> values;
  for (Value* index : indices) {
    if (auto* copy = dyn_cast<MemTransferInst>(&call))
      values.push_back(
          ir.CreateAlignedLoad(piece, ir.CreateGEP(piece, copy->getRawSource(), index), Align(pieceBytes)));
    else
      values.push_back(ir.CreateMul(ir.CreateZExt(cast<MemSetInst>(call).getValue(), piece),
                                    ir.getInt(APInt::getSplat(8 * pieceBytes, APInt(8, 1)))));
  }
  for (const auto [index, value] : zip(indices, values))
    ir.CreateAlignedStore(value, ir.CreateGEP(piece, call.getRawDest(), index), Align(pieceBytes));
}

void expandBlockOperation(MemIntrinsic& call) {
  const auto* length = dyn_cast<ConstantInt>(call.getLength());
  if (!length) return;
  const auto* copy = dyn_cast<MemTransferInst>(&call);
  const Align alignment =
      std::min(call.getDestAlign().valueOrOne(), copy ? copy->getSourceAlign().valueOrOne() : Align(4));
  const uint64_t pieceBytes = std::gcd(length->getZExtValue(), std::min(alignment, Align(4)).value());
  const uint64_t count = length->getZExtValue() / pieceBytes;
  IRBuilder<> ir(&call);
  if (count <= kMostUnrolledPieces) {
    copyPieces(ir, call, pieceBytes,
               to_vector(map_range(seq(count), [&](uint64_t i) -> Value* { return ir.getInt64(i); })));
  } else {
    if (isa<MemMoveInst>(call)) return;
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(ir.getInt64(count), call.getIterator());
    ir.SetInsertPoint(body);
    copyPieces(ir, call, pieceBytes, index);
  }
  call.eraseFromParent();
}

}  // namespace

void prepareForScalarizer(Function& function) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    if (auto* call = dyn_cast<MemIntrinsic>(instruction)) {
      expandBlockOperation(*call);
    } else if (isa<LoadInst, StoreInst>(instruction)) {
      if (Type* form = memoryForm(*instruction)) changeMemoryForm(*instruction, form);
    } else if (isa<BitCastInst>(instruction)) {
      Value* source = instruction->getOperand(0);
      if (lengthOf(source->getType()) == lengthOf(instruction->getType())) continue;
      IRBuilder<> ir(instruction);
      instruction->replaceAllUsesWith(createSplitCast(ir, source, instruction->getType()));
      instruction->eraseFromParent();
    }
  }
}

}  // namespace moorea::cpu
