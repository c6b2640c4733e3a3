// One AVX-512 permute picks among 128 bytes, so a table of up to 1 KiB is read faster whole than by a gather:
//
//     table[x & 63]   becomes   x & 32 ? permute(part2, part3, x) : permute(part0, part1, x)
//
// The table is a constant array, the window that the index's known range leaves, or one that the lanes are found to
// stay within at run time. A window may reach past its buffer, but not past the page that an active item reads.
#include "codegen/cpu/vectorizer/small_tables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/transpose.h"
#include "device/abi/cpu_abi.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace moorea::cpu {
namespace {

constexpr uint64_t kVectorBytes = 64;
constexpr uint64_t kPageBytes = 4096;
constexpr size_t kMostSources = 64;

// The load reads at `root + shift + offset + index`, where `index` is less than `bytes`.
struct Window {
  Value* root = nullptr;
  Value* shift = nullptr;  // A uniform i32, or null.
  int64_t offset = 0;
  Value* index = nullptr;
  int64_t indexBias = 0;  // Added to the index, and taken from the offset.
  uint64_t bytes = 0;
  bool isReadable = false;  // All of it, whatever the items do.
};

bool isMultipleOf(const Value* value, uint64_t bytes, const DataLayout& layout) {
  return computeKnownBits(value, layout).countMinTrailingZeros() >= Log2_64(bytes);
}

Value* staysInPage(IRBuilderBase& ir, Value* start, uint64_t bytes) {
  if (start->getType()->getPointerAddressSpace() == kLocalSpace) return ir.getTrue();  // It has margins.
  Value* inPage = ir.CreateAnd(ir.CreateFreeze(ir.CreatePtrToInt(start, ir.getInt64Ty())), kPageBytes - 1);
  return ir.CreateICmpULE(inPage, ir.getInt64(kPageBytes - bytes));
}

uint64_t nearbyBytes(const GangBuilder& builder, const AccessGroup& group) {
  return std::max<uint64_t>(4, builder.layout.getTypeStoreSize(group.fieldType)) * 2 * kLanesWithScatters;
}

std::optional<Window> windowOf(const AccessGroup& group, const GangBuilder& builder) {
  auto* sum = dyn_cast<GetElementPtrInst>(group.base);
  if (!sum || !isCallTo(sum->getOperand(1), kOffset) || !builder.shapes[sum->getPointerOperand()].isUniform())
    return std::nullopt;
  const int64_t fieldBytes = builder.layout.getTypeStoreSize(group.fieldType);
  Window window{.root = sum->getPointerOperand(),
                .offset = group.offset,
                .index = cast<CallInst>(sum->getOperand(1))->getArgOperand(0)};
  const auto isAligned = [&] { return isMultipleOf(window.index, fieldBytes, builder.layout); };

  if (const auto* array = dyn_cast<GlobalVariable>(window.root); array && array->isConstant()) {
    window.bytes = builder.layout.getTypeAllocSize(array->getValueType());
    if (window.bytes <= kCpuLargestTable && group.offset % fieldBytes == 0 && isAligned()) {
      window.indexBias = std::exchange(window.offset, 0);
      window.isReadable = true;
      return window;
    }
  }
  if (Value* a = nullptr, *b = nullptr; match(window.index, m_AddLike(m_Value(a), m_Value(b)))) {
    if (builder.shapes[b].isUniform()) std::swap(a, b);
    if (builder.shapes[a].isUniform()) std::tie(window.shift, window.index) = std::pair(a, b);
  }
  const ConstantRange range =
      computeConstantRangeIncludingKnownBits(window.index, false, SimplifyQuery(builder.layout));
  window.bytes = range.getUnsignedMax().getZExtValue() + fieldBytes;
  return window.bytes <= kCpuLargestTable && isAligned() ? std::optional(window) : std::nullopt;
}

// The 64-bit value whose low bits choose among 16 doubles, so that it need not be narrowed and widened again.
Value* wideIndexOf(const Window& window, const AccessGroup& group) {
  Value* wide = nullptr;
  const bool found = group.fieldType->getPrimitiveSizeInBits() == 64 && window.bytes == 2 * kVectorBytes &&
                     window.indexBias == 0 &&
                     match(window.index, m_Mul(m_And(m_Trunc(m_Value(wide)), m_SpecificInt(15)), m_SpecificInt(8)));
  return found && wide->getType()->isIntegerTy(64) ? wide : nullptr;
}

class Table {
 public:
  Table(IRBuilderBase& ir, Value* start, uint64_t bytes, unsigned fieldBytes)
      : ir_(ir), fieldBytes_(fieldBytes), wordBytes_(std::max(4U, fieldBytes)) {
    for (uint64_t offset = 0; offset < bytes; offset += kVectorBytes) {
      Value* place = ir.CreatePtrAdd(start, ir.getInt64(offset));
      Type* type = FixedVectorType::get(ir.getIntNTy(8 * fieldBytes), kVectorBytes / fieldBytes);
      SmallVector<Constant*> inside;
      for (uint64_t byte = offset; byte < offset + kVectorBytes; byte += fieldBytes)
        inside.push_back(ir.getInt1(byte < bytes));
      Value* part =
          offset + kVectorBytes <= bytes
              ? cast<Value>(ir.CreateAlignedLoad(type, place, Align(1)))
              : ir.CreateMaskedLoad(type, place, Align(1), ConstantVector::get(inside), Constant::getNullValue(type));
      // What no item has written yet must not spoil the rest.
      parts_.push_back(ir.CreateBitCast(ir.CreateFreeze(part), words()));
    }
  }

  // `wideIndices`, unless null, say the same in words.
  Value* at(Value* offsets, Value* wideIndices) {
    offsets = ir_.CreateFreeze(offsets);
    const unsigned length = words()->getNumElements();
    Parts pieces;
    for (unsigned first = 0; first < kLanesWithScatters; first += length) {
      Value* indices = wideIndices ? ir_.CreateFreeze(sliceOf(ir_, wideIndices, first, length))
                                   : ir_.CreateLShr(sliceOf(ir_, offsets, first, length), Log2_32(wordBytes_));
      pieces.push_back(pick(parts_, ir_.CreateZExt(indices, words())));
    }
    Value* found = concatenate(ir_, pieces);
    if (fieldBytes_ == wordBytes_) return found;
    found = ir_.CreateLShr(found, ir_.CreateShl(ir_.CreateAnd(offsets, 3), 3));
    return ir_.CreateTrunc(found, found->getType()->getWithNewBitWidth(8 * fieldBytes_));
  }

 private:
  FixedVectorType* words() const {
    return FixedVectorType::get(ir_.getIntNTy(8 * wordBytes_), kVectorBytes / wordBytes_);
  }

  Value* pick(ArrayRef<Value*> parts, Value* indices) {
    if (parts.size() <= 2)
      return ir_.CreateIntrinsic(
          wordBytes_ == 4 ? Intrinsic::x86_avx512_vpermi2var_d_512 : Intrinsic::x86_avx512_vpermi2var_q_512,
          {parts.front(), indices, parts.back()});
    const size_t half = std::bit_ceil(parts.size()) / 2;
    Value* isHigh = ir_.CreateIsNotNull(ir_.CreateAnd(indices, half * words()->getNumElements()));
    Value* low = pick(parts.take_front(half), indices);
    return ir_.CreateSelect(isHigh, pick(parts.drop_front(half), indices), low);
  }

  IRBuilderBase& ir_;
  unsigned fieldBytes_;
  unsigned wordBytes_;
  Parts parts_;
};

}  // namespace

bool mayLieNearby(const GangBuilder& builder, const AccessGroup& group) {
  const Value* offset = cast<CallInst>(cast<User>(group.base)->getOperand(1))->getArgOperand(0);
  if (builder.gang.lanes != kLanesWithScatters || builder.options.smallCode || group.fieldType->isPointerTy() ||
      !isMultipleOf(offset, builder.layout.getTypeStoreSize(group.fieldType), builder.layout))
    return false;
  bool divides = false;
  SmallSetVector<const Value*, 16> sources;
  sources.insert(offset);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (!builder.shapes[sources[next]].isVector()) continue;
    const auto& source = *cast<Instruction>(sources[next]);
    if (next > kMostSources || source.mayReadFromMemory() || source.getOpcode() == Instruction::Xor) return false;
    divides |= source.isIntDivRem();
    sources.insert_range(source.operand_values());
  }
  const Shape shape = builder.shapes[offset];
  const bool isTight =
      shape.likelyStep && std::cmp_less(std::abs(*shape.likelyStep) * kLanesWithScatters, nearbyBytes(builder, group));
  return shape.isVector() && (!shape.likelyStep || (divides && isTight));
}

Parts loadNearby(GangBuilder& builder, const AccessGroup& group, Value* root, Value* offsets, Value* mask,
                 function_ref<Parts()> otherwise) {
  IRBuilder<>& ir = builder.ir;
  const uint64_t fieldBytes = builder.layout.getTypeStoreSize(group.fieldType);
  const uint64_t bytes = nearbyBytes(builder, group);
  const auto each = [&](uint64_t number) { return ConstantInt::get(offsets->getType(), number); };
  offsets = ir.CreateFreeze(offsets);
  Value* least = ir.CreateIntMinReduce(ir.CreateSelect(mask, offsets, each(INT32_MAX)), true);
  offsets = ir.CreateSub(offsets, ir.CreateVectorSplat(kLanesWithScatters, least));
  Value* strays = ir.CreateAnd(ir.CreateICmpUGT(offsets, each(bytes - group.fields.size() * fieldBytes)), mask);
  Value* start = ir.CreatePtrAdd(root, ir.CreateSExt(least, ir.getInt64Ty()));
  return builder.choose(
      ir.CreateAnd(ir.CreateNot(builder.any(strays)), staysInPage(ir, start, bytes)),
      [&] {
        Table table(ir, start, bytes, fieldBytes);
        return map_to_vector<8>(seq(group.fields.size()), [&](uint64_t field) {
          return ir.CreateBitCast(table.at(ir.CreateAdd(offsets, each(field * fieldBytes)), nullptr),
                                  builder.wideType(group.fieldType));
        });
      },
      otherwise);
}

bool widenTableLookup(GangBuilder& builder, const AccessGroup& group, function_ref<Value*(unsigned)> gather) {
  if (builder.gang.lanes != kLanesWithScatters || !isa<LoadInst>(group.position) || group.fields.size() > 1 ||
      group.fieldType->isPointerTy() || builder.shapes[group.base].likelyStep || !builder.shapes[group.base].isVector())
    return false;
  const std::optional<Window> window = windowOf(group, builder);
  if (!window || (builder.options.smallCode && !(window->isReadable && window->bytes <= 2 * kVectorBytes)))
    return false;

  IRBuilder<>& ir = builder.ir;
  Value* start = ir.CreatePtrAdd(builder.scalar(window->root), ir.getInt64(window->offset));
  if (window->shift) start = ir.CreatePtrAdd(start, ir.CreateSExt(builder.scalar(window->shift), ir.getInt64Ty()));
  Value* mayRead = window->isReadable ? ir.getTrue() : builder.any(builder.mask());
  if (!window->isReadable) mayRead = ir.CreateAnd(staysInPage(ir, start, window->bytes), mayRead);

  const auto parts = builder.distinctParts(builder.shapes[group.position]);
  Type* type = builder.wideType(group.fieldType);
  Value* wideIndex = wideIndexOf(*window, group);
  SmallVector<std::pair<Value*, Value*>> indices;
  for (const unsigned part : parts)
    indices.emplace_back(ir.CreateAdd(builder.vector(window->index, part),
                                      ConstantInt::getSigned(builder.wideType(ir.getInt32Ty()), window->indexBias)),
                         wideIndex ? builder.vector(wideIndex, part) : nullptr);
  const Parts loaded = builder.choose(
      mayRead,
      [&] {
        Table table(ir, start, window->bytes, builder.layout.getTypeStoreSize(group.fieldType));
        return map_to_vector<8>(indices,
                                [&](auto own) { return ir.CreateBitCast(table.at(own.first, own.second), type); });
      },
      [&] { return map_to_vector<8>(parts, gather); });
  for (const auto [part, value] : zip(parts, loaded)) builder.define(group.position, part, value);
  return true;
}

}  // namespace moorea::cpu
