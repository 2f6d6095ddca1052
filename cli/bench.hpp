#pragma once

namespace pixlane::cli {

/// `pixlane bench ...`, where argv[0] is the word "bench". Hands the process over to pixlane-bench
/// if that stands beside this program or on PATH. Otherwise it measures pixlane alone, and returns
/// the exit status.
int run_bench(int argc, char** argv);

}  // namespace pixlane::cli
