#include "runtime/sampler.h"

#include "icd/info_writer.h"

namespace moorea::icd {
namespace {

Context& resolveImageContext(cl_context handle) {
  Context& context = resolve<Context>(handle);
  require(context.supportsImages(), CL_INVALID_OPERATION, "no device of the context has images");
  return context;
}

void setProperty(SamplerMode& mode, cl_sampler_properties name, cl_sampler_properties value) {
  const auto within = [&](cl_uint first, cl_uint last) {
    require(value >= first && value <= last, CL_INVALID_VALUE, Hex{value}, " is no value of sampler property ",
            Hex{name});
    return static_cast<cl_uint>(value);
  };
  switch (name) {
    case CL_SAMPLER_NORMALIZED_COORDS: mode.normalized = within(CL_FALSE, CL_TRUE); break;
    case CL_SAMPLER_ADDRESSING_MODE: mode.addressing = within(CL_ADDRESS_NONE, CL_ADDRESS_MIRRORED_REPEAT); break;
    case CL_SAMPLER_FILTER_MODE: mode.filter = within(CL_FILTER_NEAREST, CL_FILTER_LINEAR); break;
    default: fail(CL_INVALID_VALUE, "sampler property ", Hex{name}, " is unknown");
  }
}

void query(const Sampler& sampler, cl_sampler_info name, InfoWriter out) {
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return out.write<cl_uint>(sampler.referenceCount());
    case CL_SAMPLER_CONTEXT: return out.writeHandle(&sampler.context());
    case CL_SAMPLER_NORMALIZED_COORDS: return out.write<cl_bool>(sampler.mode().normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return out.write<cl_addressing_mode>(sampler.mode().addressing);
    case CL_SAMPLER_FILTER_MODE: return out.write<cl_filter_mode>(sampler.mode().filter);
    case CL_SAMPLER_PROPERTIES: return out.writeArray<cl_sampler_properties>(sampler.properties());
    default: failQuery(name);
  }
}

}  // namespace

extern "C" {

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* codeOut) {
  return guardResult(context, codeOut, [&] {
    Context& owner = resolveImageContext(context);
    SamplerMode mode;
    setProperty(mode, CL_SAMPLER_NORMALIZED_COORDS, normalized);
    setProperty(mode, CL_SAMPLER_ADDRESSING_MODE, addressing);
    setProperty(mode, CL_SAMPLER_FILTER_MODE, filter);
    return make<Sampler>(owner, mode, std::vector<cl_sampler_properties>());
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* properties, cl_int* codeOut) {
  return guardResult(context, codeOut, [&] {
    Context& owner = resolveImageContext(context);
    SamplerMode mode;
    auto kept =
        readProperties(properties, CL_INVALID_VALUE, [&](auto name, auto value) { setProperty(mode, name, value); });
    return make<Sampler>(owner, mode, std::move(kept));
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retainHandle<Sampler>(sampler); }

cl_int clReleaseSampler(cl_sampler sampler) { return releaseHandle<Sampler>(sampler); }

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t capacity, void* value, size_t* sizeOut) {
  return guard(sampler, [&] { query(resolve<Sampler>(sampler), name, {capacity, value, sizeOut}); });
}

}  // extern "C"
}  // namespace moorea::icd
