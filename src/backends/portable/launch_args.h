// What the host passes to a portable kernel. This file is compiled as C++, CUDA and OpenCL C, with
// `i64` and `u32` defined beforehand, and the layout is the same in all three.
#ifndef PIXLANE_LAUNCH_ARGS_H
#define PIXLANE_LAUNCH_ARGS_H

enum {
  group_size = 128,
  counted_rows = 32,  // The rows that one work-group of a counting kernel takes.
};

// For long_pass.cl.
enum {
  pass_columns = 32,  // Of a work-group.
  pass_run = 32,      // The outputs of a work-item.
  pass_chunk = 16,    // The taps for which it loads samples at once.
  pass_runs = group_size / pass_columns,
  pass_pitch = pass_runs * pass_run + 1,  // Odd, to spread over the memory banks.
};

// These follow pixlane::SampleType and pixlane::Border.
enum { type_u8, type_u16, type_s16, type_f32 };
enum { border_reflect101, border_reflect, border_replicate, border_wrap, border_constant };

// These follow primitives::Formula::Op and Percentiles::Round.
enum {
  op_scale,
  op_mix,
  op_multiply,
  op_divide,
  op_threshold,
  op_round,
  op_power,
  op_stretch,
  op_key_high,
  op_key_low
};
enum { round_only, round_coarse, round_fine };

// As primitives::Formula::Step.
struct StepArgs {
  int op;
  int operand;
  float a[4];
  float b[4];
};

struct PlaneArgs {
  i64 offset;
  i64 stride;
  int width;
  int height;
  int channels;
  int type;
};

struct WindowArgs {
  int width;
  int height;
  int anchor_x;
  int anchor_y;
  int border;
  int fill;
};

struct GridArgs {
  int tiles_x;
  int tiles_y;
  int tile_width;
  int tile_height;
};

// A kernel reads only the fields that its primitive has.
struct LaunchArgs {
  struct PlaneArgs inputs[4];
  struct PlaneArgs output;
  int first_row;
  int end_row;
  int groups_per_row;
  int lowest;
  int highest;
  struct WindowArgs window;
  struct GridArgs grid;
  int source_input[4];
  int source_channel[4];
  int luma_weights[3];
  int left;
  int top;
  int bias;
  int shift;
  // A Histogram's mask, a SmoothTable's second input, Percentiles' round, or the primitive's bool.
  int flag;
  int edge_count;
  int count;   // Of steps, of a Lookup's columns, or of the channels that Percentiles sums.
  int step_x;  // Of a Mix; for a Resample, its taps.
  int step_y;
  int entry_type;  // Of the table that a SmoothTable reads.
  int bin_group;
  u32 limit;
  float delta;
  float scale;
  float scale_y;
};

// Every kernel, for the host's tables.
#define PIXLANE_PORTABLE_BODIES(X) \
  X(shuffle)                       \
  X(luma)                          \
  X(add_luma)                      \
  X(premultiply)                   \
  X(unpremultiply)                 \
  X(fixed_columns)                 \
  X(fixed_rows)                    \
  X(float_columns)                 \
  X(float_rows)                    \
  X(fixed_dense)                   \
  X(float_dense)                   \
  X(fixed_bilateral)               \
  X(float_bilateral)               \
  X(clear_table)                   \
  X(histogram)                     \
  X(equalize_table)                \
  X(lookup)                        \
  X(tile_counts)                   \
  X(clahe_tables)                  \
  X(clahe_blend)                   \
  X(smooth_table)                  \
  X(percentiles)                   \
  X(formula)                       \
  X(mix)                           \
  X(median)                        \
  X(gather)                        \
  X(resample_columns)              \
  X(resample_rows)

#endif
