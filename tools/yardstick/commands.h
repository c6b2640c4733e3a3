// The subcommands. Each prints a TSV table and returns whether nothing failed.
#pragma once

#include "tools/yardstick/workload.h"

struct Options {
  std::string device;
  std::string only;
  double budgetMs = 400;
  Scale scale = Scale::Small;
  uint64_t seed = 1;
  bool nonce = false;
  std::filesystem::path saveDirectory;
  std::filesystem::path checkDirectory;
  std::filesystem::path spirvDirectory;
  std::vector<std::filesystem::path> files;
};

bool runWorkloads(const Options& options);
bool runApiProbes(const Options& options);
bool runCommandProbes(const Options& options);
