#pragma once

#include <string>
#include <vector>

#include "device/abi/observer.h"

namespace moorea::cli {

/// One run of an unchanged application that sees no OpenCL driver but this one, with an observer on.
class ObservedRun {
 public:
  /// Waits for the application. `devices` is for MOOREA_DEVICES. Throws if the application cannot be started.
  ObservedRun(const std::vector<std::string>& command, Observer observer, const std::string& devices);

  /// The application's exit status, or 128 plus the signal that ended it.
  int status() const { return status_; }
  /// Of the file in which the observers have written a JSON object on each line. It lasts as long as this object.
  std::string reportPath() const { return scratch_.path + "/report"; }

 private:
  struct Scratch {
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string path;
  };

  Scratch scratch_;
  int status_ = 0;
};

}  // namespace moorea::cli
