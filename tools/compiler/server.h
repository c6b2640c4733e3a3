#pragma once

namespace moorea {

/// Answers the driver on kCompilerSocket until it hangs up or leaves this process idle.
[[noreturn]] void serve();

}  // namespace moorea
