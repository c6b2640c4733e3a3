// Each works on a whole register, whatever the number of lanes in use, since only those forms can choose a rounding.
#include "codegen/cpu/vectorizer/avx512_primitives.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include "codegen/cpu/vectorizer/transpose.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

enum Rounding : uint8_t { kDownward = 1, kUpward, kTowardZero, kCurrent, kQuietly = 8 };

struct Primitive {
  StringLiteral name;
  Intrinsic::ID instruction;
  int rounding = kCurrent;
};

constexpr std::array kPrimitives{
    Primitive{"__moorea_root_estimate", Intrinsic::x86_avx512_rsqrt14_ps_512},
    Primitive{"__moorea_scale_float", Intrinsic::x86_avx512_mask_scalef_ps_512},
    Primitive{"__moorea_scale_double", Intrinsic::x86_avx512_mask_scalef_pd_512},
    Primitive{"__moorea_half_rtz", Intrinsic::x86_avx512_mask_vcvtps2ph_512, kTowardZero},
    Primitive{"__moorea_half_rtp", Intrinsic::x86_avx512_mask_vcvtps2ph_512, kUpward},
    Primitive{"__moorea_half_rtn", Intrinsic::x86_avx512_mask_vcvtps2ph_512, kDownward},
    Primitive{"__moorea_float_rtz", Intrinsic::x86_avx512_mask_cvtpd2ps_512, kTowardZero | kQuietly},
    Primitive{"__moorea_float_rtp", Intrinsic::x86_avx512_mask_cvtpd2ps_512, kUpward | kQuietly},
    Primitive{"__moorea_float_rtn", Intrinsic::x86_avx512_mask_cvtpd2ps_512, kDownward | kQuietly},
};

const Primitive* primitiveOf(const Value* callee) {
  const auto* const found = std::ranges::find(kPrimitives, callee->getName(), &Primitive::name);
  return found == kPrimitives.end() ? nullptr : found;
}

// After its operands, each takes in some order a value for the masked lanes, the mask and perhaps a rounding.
Value* createCall(IRBuilderBase& ir, Function& instruction, Parts arguments, int rounding) {
  for (Type* type : instruction.getFunctionType()->params().drop_front(arguments.size()))
    arguments.push_back(type->isIntegerTy(32) ? ir.getInt32(rounding) : Constant::getAllOnesValue(type));
  return ir.CreateCall(&instruction, arguments);
}

unsigned lengthOf(const Type* type) { return cast<FixedVectorType>(type)->getNumElements(); }

}  // namespace

bool isAvx512Primitive(const Value* callee) { return primitiveOf(callee) != nullptr; }

Value* createAvx512Primitive(IRBuilderBase& ir, const CallInst& call, ArrayRef<Value*> operands) {
  if (!operands[0]->getType()->isVectorTy()) {
    const auto vectors = map_to_vector(operands, [&](Value* scalar) { return ir.CreateVectorSplat(1, scalar); });
    return ir.CreateExtractElement(createAvx512Primitive(ir, call, vectors), uint64_t{0});
  }
  const Primitive& primitive = *primitiveOf(call.getCalledOperand());
  Function& instruction = *Intrinsic::getOrInsertDeclaration(ir.GetInsertBlock()->getModule(), primitive.instruction);
  const unsigned registerLanes = lengthOf(instruction.getReturnType());
  const unsigned lanes = lengthOf(operands[0]->getType());
  Parts pieces;
  for (unsigned first = 0; first < lanes; first += registerLanes) {
    const auto filling =
        map_to_vector(seq(registerLanes), [&](unsigned lane) -> int { return (first + lane) % lanes; });
    const auto fill = [&](Value* vector) { return ir.CreateShuffleVector(vector, filling); };
    pieces.push_back(createCall(ir, instruction, map_to_vector<8>(operands, fill), primitive.rounding));
  }
  return sliceOf(ir, concatenate(ir, pieces), 0, lanes);
}

void lowerAvx512Primitives(Module& module) {
  for (const Primitive& primitive : kPrimitives) {
    for (Function* function = module.getFunction(primitive.name); function && !function->use_empty();) {
      auto* call = cast<CallInst>(function->user_back());
      IRBuilder<> ir(call);
      call->replaceAllUsesWith(createAvx512Primitive(ir, *call, Parts(call->args())));
      call->eraseFromParent();
    }
  }
}

}  // namespace moorea::cpu
