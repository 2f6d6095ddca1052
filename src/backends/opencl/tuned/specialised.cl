// One portable BODY, as solo.cl spells it, for ROWS rows of a column. The arguments that KNOWN_ARGS
// sets are constants, so the body's choices of type and its loops over channels compile away.
#undef args

__kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void pixlane_tuned(
    GLOBAL u8* restrict input0, GLOBAL u8* restrict input1, GLOBAL u8* restrict input2,
    GLOBAL u8* restrict input3, GLOBAL u8* restrict output, GLOBAL const u8* restrict weights,
    const struct LaunchArgs given) {
  struct TaskStep step;
  step.args = given;
  KNOWN_ARGS
  const u32 group = get_group_id(0);
  const int x = (int)(group % given.groups_per_row) * GROUP_ITEMS + (int)get_local_id(0);
  const int top = (int)(group / given.groups_per_row) * ROWS;
  const int rows = given.end_row - given.first_row - top;
  if (UNROLLS && rows >= ROWS) {
    // With no branch between the rows, their loads can be in flight together.
    UNROLL for (int row = 0; row < ROWS; ++row) {
      BODY(input0, input1, input2, input3, output, weights, &step, x, top + row);
    }
    return;
  }
#pragma unroll 1
  for (int row = 0; row < min(rows, ROWS); ++row)
    BODY(input0, input1, input2, input3, output, weights, &step, x, top + row);
}
