
__kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) void pixlane_tuned(
    GLOBAL u8* restrict input0, GLOBAL u8* input1, GLOBAL u8* input2, GLOBAL u8* input3,
    GLOBAL u8* restrict output, GLOBAL const u8* restrict weights, const struct LaunchArgs args) {
  LOCAL CELL results[pass_columns * pass_pitch];
  long_pass(INPUT(0), OUTPUT, (GLOBAL const CELL*)weights, &args, results);
}
