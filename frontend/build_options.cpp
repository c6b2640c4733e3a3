#include "frontend/build_options.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "device/abi/error.h"

namespace moorea {
namespace {

enum Use : uint8_t { kCompile = 1, kLink = 2, kBoth = kCompile | kLink };

struct Flag {
  std::string_view name;
  Use use;
  std::string_view forClang;
  bool BuildOptions::* setting = nullptr;
  bool value = true;
};

// Linking is free to ignore the liberties that it is offered, so only some have an effect there.
constexpr Flag kFlags[] = {
    {"-cl-single-precision-constant", kCompile, "-cl-single-precision-constant"},
    {"-cl-denorms-are-zero", kBoth, "", &BuildOptions::flushDenormals},
    {"-cl-fp32-correctly-rounded-divide-sqrt", kCompile, "-cl-fp32-correctly-rounded-divide-sqrt",
     &BuildOptions::correctlyRounded},
    {"-cl-opt-disable", kCompile, "", &BuildOptions::optimize, false},
    {"-cl-strict-aliasing", kCompile, ""},
    {"-cl-uniform-work-group-size", kCompile, "-cl-uniform-work-group-size", &BuildOptions::uniformGroups},
    {"-cl-no-subgroup-ifp", kBoth, ""},
    {"-cl-mad-enable", kBoth, "-cl-mad-enable"},
    {"-cl-no-signed-zeros", kBoth, "-cl-no-signed-zeros"},
    {"-cl-no-signed-zeroes", kBoth, "-cl-no-signed-zeros"},  // As the 1.2 specification spells it for linking.
    {"-cl-unsafe-math-optimizations", kBoth, "", &BuildOptions::relaxedMath},
    // Applications promise finite math and then use INFINITY or isnan(). LLVM would delete such code as undefined.
    {"-cl-finite-math-only", kBoth, ""},
    {"-cl-fast-relaxed-math", kBoth, "-D__FAST_RELAXED_MATH__", &BuildOptions::relaxedMath},
    {"-cl-kernel-arg-info", kBoth, ""},
    {"-w", kCompile, "-w"},
    {"-g", kBoth, "-debug-info-kind=line-tables-only"},
    {"-create-library", kLink, "", &BuildOptions::createLibrary},
    {"-enable-link-options", kLink, ""},
    {"-moorea-remarks", kBoth, "", &BuildOptions::remarks},
    // What applications have learnt from other drivers.
    {"-O0", kCompile, "", &BuildOptions::optimize, false},
    {"-O1", kCompile, ""},
    {"-O2", kCompile, ""},
    {"-O3", kCompile, ""},
    {"-fno-strict-aliasing", kCompile, "-relaxed-aliasing"},
};

constexpr std::pair<std::string_view, unsigned> kVersions[] = {{"CL1.0", 100},    {"CL1.1", 110},    {"CL1.2", 120},
                                                               {"CL2.0", 200},    {"CL3.0", 300},    {"CLC++", 200},
                                                               {"CLC++1.0", 200}, {"CLC++2021", 300}};

bool isSpace(char character) { return character == ' ' || (character >= '\t' && character <= '\r'); }

// Double quotes keep spaces in a word and are dropped. A backslash protects a double quote or a space.
// Nothing else is special: macro definitions are full of #, (, ' and other backslashes.
std::vector<std::string> splitWords(std::string_view text, cl_int failure) {
  std::vector<std::string> words;
  bool inWord = false;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (isSpace(text[i]) && !quoted) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) words.emplace_back();
    if (text[i] == '"') {
      quoted = !quoted;
      continue;
    }
    if (text.substr(i).starts_with("\\\"") || (!quoted && text.substr(i).starts_with("\\ "))) ++i;
    words.back() += text[i];
  }
  require(!quoted, failure, "the options have a double quote that is never closed");
  return words;
}

class Parser {
 public:
  Parser(std::string_view text, BuildStep step)
      : use_(step == BuildStep::Link ? kLink : kCompile),
        failure_(step == BuildStep::Link      ? CL_INVALID_LINKER_OPTIONS
                 : step == BuildStep::Compile ? CL_INVALID_COMPILER_OPTIONS
                                              : CL_INVALID_BUILD_OPTIONS),
        words_(splitWords(text, failure_)) {}

  BuildOptions parse() && {
    while (next_ < words_.size()) {
      const std::string_view word = words_[next_++];
      const bool known = word.empty() || parseFlag(word) || (use_ == kCompile && parseValued(word));
      require(known, failure_, "unknown ", use_ == kLink ? "linker " : "", "option '", word, "'");
    }
    require(options_.createLibrary || std::ranges::count(words_, "-enable-link-options") == 0, failure_,
            "-enable-link-options needs -create-library");
    options_.flushDenormals |= options_.relaxedMath;
    return std::move(options_);
  }

 private:
  bool parseFlag(std::string_view word) {
    const Flag* flag = std::ranges::find(kFlags, word, &Flag::name);
    if (flag == std::end(kFlags) || !(flag->use & use_)) return false;
    if (flag->setting) options_.*flag->setting = flag->value;
    if (!flag->forClang.empty()) options_.clangArguments.emplace_back(flag->forClang);
    return true;
  }

  bool parseValued(std::string_view word) {
    constexpr std::string_view kStandard = "-cl-std=";
    const std::string_view option = word.substr(0, 2);
    if (option == "-D" || option == "-U" || option == "-I") {
      require(word.size() > option.size() || next_ < words_.size(), failure_, "option ", option, " has no value");
      const std::string_view value = word.size() > option.size() ? word.substr(option.size()) : words_[next_++];
      options_.clangArguments.emplace_back(option);
      options_.clangArguments.emplace_back(value);
    } else if (word.starts_with(kStandard)) {
      parseVersion(word.substr(kStandard.size()));
    } else if (option == "-W" && word.find(',') == std::string_view::npos) {
      options_.clangArguments.emplace_back(word);
    } else {
      return word.starts_with("-fbin-") || word.starts_with("-fno-bin-");
    }
    return true;
  }

  void parseVersion(std::string_view name) {
    for (const auto& [known, version] : kVersions) {
      if (!std::ranges::equal(name, known, [](char given, char upper) { return std::toupper(given & 0xff) == upper; }))
        continue;
      options_.cxx = known.starts_with("CLC++");
      options_.languageVersion = version;
      return;
    }
    fail(failure_, "-cl-std=", name, " is not one of CL1.0, CL1.1, CL1.2, CL2.0, CL3.0, CLC++1.0 and CLC++2021");
  }

  Use use_;
  cl_int failure_;
  std::vector<std::string> words_;
  size_t next_ = 0;
  BuildOptions options_;
};

}  // namespace

BuildOptions parseBuildOptions(std::string_view text, BuildStep step) { return Parser(text, step).parse(); }

}  // namespace moorea
