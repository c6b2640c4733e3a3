#pragma once

#include <vector>

#include "runtime/context.h"

namespace moorea::runtime {

struct SamplerMode {
  cl_bool normalized = CL_TRUE;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;

  /// The value of the equivalent OpenCL C literal, whose CLK_ADDRESS_* come in the order of the API's.
  uint64_t literal() const {
    constexpr uint64_t kNearest = 0x10;
    constexpr uint64_t kLinear = 0x20;
    return normalized | (addressing - CL_ADDRESS_NONE) << 1 | (filter == CL_FILTER_LINEAR ? kLinear : kNearest);
  }
};

class Sampler : public Counted<Sampler> {
 public:
  using ApiType = cl_sampler;
  static constexpr Tag kTag = Tag::Sampler;

  Sampler(Context& context, SamplerMode mode, std::vector<cl_sampler_properties> properties)
      : context_(context), mode_(mode), properties_(std::move(properties)) {}

  Context& context() const { return *context_; }
  const SamplerMode& mode() const { return mode_; }
  const std::vector<cl_sampler_properties>& properties() const { return properties_; }

 private:
  Ref<Context> context_;
  SamplerMode mode_;
  std::vector<cl_sampler_properties> properties_;
};

}  // namespace moorea::runtime
