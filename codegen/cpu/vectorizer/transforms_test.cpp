// The form of each pass's output. That it computes the right values is tested through the API.
#include "codegen/cpu/vectorizer/barrier_regions.h"
#include "codegen/cpu/vectorizer/narrow_offsets.h"
#include "codegen/cpu/vectorizer/private_memory.h"
#include "codegen/cpu/vectorizer/test_function.h"
#include "codegen/cpu/vectorizer/version_guards.h"
#include "codegen/cpu/vectorizer/widen.h"

namespace moorea::cpu {
namespace {

size_t occurrences(llvm::StringRef text, llvm::StringRef part) { return text.count(part); }

std::string widened(const TestFunction& f, const Gang& gang = {16, 16, 1, 1}) {
  narrowOffsets(f.function(), false);
  Remarks remarks;
  std::string text = TestFunction::textOf(*widenFunction(f.analyze(gang), {remarks}));
  for (const std::string& remark : remarks) text += remark + '\n';
  return text;
}

constexpr const char* kGuardedCopy = R"(
  entry:
    %inside = icmp slt i32 %x, %n
    br i1 %inside, label %copy, label %end
  copy:
    %next = add i32 %x, %n
    %index = zext i32 %next to i64
    %from = getelementptr float, ptr %p, i64 %index
    %value = load float, ptr %from
    %to = getelementptr float, ptr %q, i64 %index
    store float %value, ptr %to
    br label %end
  end:
    ret void)";

TEST_CASE("an unsigned index that might wrap still gives one masked vector access") {
  const std::string text = widened(TestFunction(kGuardedCopy));
  CHECK(occurrences(text, "@llvm.masked.load.v16f32") == 1);
  CHECK(occurrences(text, "@llvm.masked.store.v16f32") == 1);
  CHECK(occurrences(text, "gather") == 0);
}

TEST_CASE("in a large buffer, the same index is tested at run time") {
  const TestFunction f(kGuardedCopy);
  narrowOffsets(f.function(), true);
  Remarks remarks;
  const std::string text = TestFunction::textOf(*widenFunction(f.analyze(), {remarks}));
  CHECK(occurrences(text, "@llvm.masked.load.v16f32") == 1);
  CHECK(occurrences(text, "@llvm.masked.gather") == 1);
}

TEST_CASE("a gang that passes a bounds test whole runs a copy without masks, once") {
  const TestFunction f(kGuardedCopy);
  size_t budget = 100;
  CHECK(versionOneGuard(f.analyze(), budget));
  CHECK(!versionOneGuard(f.analyze(), budget));
  const std::string text = widened(f);
  CHECK(occurrences(text, "= load <16 x float>") == 1);
  CHECK(occurrences(text, "@llvm.masked.load") == 1);
}

TEST_CASE("rows share a load that does not depend on y, and the fields of a record load together") {
  const TestFunction f(R"(
    %index = zext i32 %x to i64
    %record = getelementptr [2 x float], ptr %p, i64 %index
    %a = load float, ptr %record
    %second = getelementptr i8, ptr %record, i64 4
    %b = load float, ptr %second
    ret void)");
  narrowOffsets(f.function(), false);
  // As early-cse would, once the addresses have the same form.
  auto* second = llvm::cast<llvm::Instruction>(llvm::cast<llvm::LoadInst>(f["b"])->getPointerOperand());
  second->setOperand(0, llvm::cast<llvm::LoadInst>(f["a"])->getPointerOperand());
  Remarks remarks;
  const std::string text = TestFunction::textOf(*widenFunction(f.analyze({16, 16, 1, 4}), {remarks}));
  CHECK(occurrences(text, "= load <16 x float>") == 2);
  CHECK(remarks.empty());
}

TEST_CASE("a call runs lane by lane, and what surrounds it stays vector") {
  const std::string text = widened(TestFunction(R"(
    %square = mul i32 %x, %x
    %result = call i32 @opaque(i32 %square)
    %more = xor i32 %result, %square
    ret void)"));
  CHECK(occurrences(text, "call i32 @opaque") == 1);
  CHECK(occurrences(text, "xor <16 x i32>") == 1);
  CHECK(occurrences(text, "the call to opaque runs lane by lane") == 1);
}

TEST_CASE("the items' copies of a private array are interleaved unless its address escapes") {
  const bool escapes = GENERATE(false, true);
  const TestFunction f(std::string(R"(
    %array = alloca [10 x i32], align 4
    %index = zext i32 %n to i64
    %element = getelementptr i32, ptr %array, i64 %index
    %value = load i32, ptr %element, align 4
  )") + (escapes ? "store ptr %array, ptr %q\n ret void" : "ret void"));
  CHECK(layOutPrivateMemory(f.function(), f["p"], f["x"], 16) == 10 * 4 * 16);
  const Shape address = f.analyze()[llvm::cast<llvm::LoadInst>(f["value"])->getPointerOperand()];
  CHECK((address.steps[Shape::Lane] == (escapes ? 40 : 4)));
}

TEST_CASE("only values that cannot be computed again are kept across a barrier") {
  const TestFunction f(R"(
    %cheap = add i32 %x, 3
    %loaded = load i64, ptr %p
    %unneeded = load i16, ptr %p
    store i16 %unneeded, ptr %q
    call void @__moorea_barrier()
    store i32 %cheap, ptr %q
    store i64 %loaded, ptr %q
    ret void)");
  const Resumable cut = cutAtBarriers(f.function());
  const std::string text = TestFunction::textOf(*cut.function);
  CHECK(cut.contextBytes == 8);
  CHECK(occurrences(text, "@__moorea_barrier") == 0);
  CHECK(occurrences(text, "ret i32 1") == 1);
  CHECK(occurrences(text, "ret i32 " + std::to_string(kNoRegion)) == 1);
}

}  // namespace
}  // namespace moorea::cpu
