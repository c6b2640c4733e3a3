#include "codegen/cpu/vectorizer/avx512_primitives.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include "codegen/cpu/vectorizer/transpose.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr unsigned kNarrowestBits = 128;
constexpr unsigned kWidestBits = 512;
constexpr unsigned kCurrentRounding = 4;

struct Primitive {
  StringLiteral name;
  std::array<Intrinsic::ID, 3> byWidth;
};

constexpr std::array kPrimitives{
    Primitive{"__moorea_root_estimate",
              {Intrinsic::x86_avx512_rsqrt14_ps_128, Intrinsic::x86_avx512_rsqrt14_ps_256,
               Intrinsic::x86_avx512_rsqrt14_ps_512}},
    Primitive{"__moorea_scale_float",
              {Intrinsic::x86_avx512_mask_scalef_ps_128, Intrinsic::x86_avx512_mask_scalef_ps_256,
               Intrinsic::x86_avx512_mask_scalef_ps_512}},
    Primitive{"__moorea_scale_double",
              {Intrinsic::x86_avx512_mask_scalef_pd_128, Intrinsic::x86_avx512_mask_scalef_pd_256,
               Intrinsic::x86_avx512_mask_scalef_pd_512}},
};

const Primitive* primitiveOf(const Value* callee) {
  const auto found = std::ranges::find(kPrimitives, callee->getName(), &Primitive::name);
  return found == kPrimitives.end() ? nullptr : &*found;
}

// After its operands, each takes a value for the masked lanes, the mask and perhaps a rounding mode.
Value* createInRegister(IRBuilderBase& ir, const Primitive& primitive, Parts operands) {
  const unsigned bits = operands[0]->getType()->getPrimitiveSizeInBits();
  Function* instruction = Intrinsic::getOrInsertDeclaration(ir.GetInsertBlock()->getModule(),
                                                            primitive.byWidth[Log2_32(bits / kNarrowestBits)]);
  operands.push_back(operands.front());
  operands.push_back(Constant::getAllOnesValue(instruction->getArg(operands.size())->getType()));
  if (operands.size() < instruction->arg_size()) operands.push_back(ir.getInt32(kCurrentRounding));
  return ir.CreateCall(instruction, operands);
}

}  // namespace

bool isAvx512Primitive(const Value* callee) { return primitiveOf(callee) != nullptr; }

Value* createAvx512Primitive(IRBuilderBase& ir, const CallInst& call, ArrayRef<Value*> operands) {
  const Primitive& primitive = *primitiveOf(call.getCalledOperand());
  const auto applyTo = [&](auto convert) {
    return createInRegister(ir, primitive, map_to_vector<8>(operands, convert));
  };
  const unsigned elementBits = call.getType()->getPrimitiveSizeInBits();
  const auto* type = dyn_cast<FixedVectorType>(operands[0]->getType());
  if (!type) {
    const auto spread = [&](Value* scalar) { return ir.CreateVectorSplat(kNarrowestBits / elementBits, scalar); };
    return ir.CreateExtractElement(applyTo(spread), uint64_t{0});
  }
  const unsigned length = std::min(type->getNumElements(), kWidestBits / elementBits);
  Parts pieces;
  for (unsigned first = 0; first < type->getNumElements(); first += length)
    pieces.push_back(applyTo([&](Value* vector) { return sliceOf(ir, vector, first, length); }));
  return concatenate(ir, pieces);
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
