// The text of the programs, which CMakeLists.txt joins from the .cl files.
#pragma once

namespace pixlane::opencl::sources {

/// Every program starts with this, after its own definitions.
extern const char* const common;
extern const char* const portable;
extern const char* const task_list;
extern const char* const specialised;
extern const char* const long_pass;

/// A tuned kernel follows `lanes` and `runs`, and a stencil `tile` too.
extern const char* const lanes;
extern const char* const runs;
extern const char* const tile;
extern const char* const bilateral;
extern const char* const bytes;
extern const char* const copy;
extern const char* const counts;
extern const char* const dense;
extern const char* const float_bilateral;
extern const char* const formula;
extern const char* const median;
extern const char* const mix;
extern const char* const resample;
extern const char* const separable;
extern const char* const short_separable;
extern const char* const turn;

}  // namespace pixlane::opencl::sources
