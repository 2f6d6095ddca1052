#include <limits>

#include <pixlane/stages.hpp>

#include "io/samples.hpp"

namespace pixlane::test {
namespace {

using namespace std::string_literals;

class KernelFile : public FileTest {
 protected:
  void expect_kernel(const std::string& bytes, int width, const std::vector<double>& weights) {
    SCOPED_TRACE(bytes);
    const Kernel kernel = Kernel::load(file("k.csv", bytes));
    EXPECT_EQ(kernel.width, width);
    EXPECT_EQ(kernel.height, std::ssize(weights) / width);
    EXPECT_EQ(kernel.weights, weights);
  }

  void expect_refusal(const std::string& bytes, const std::string& cause) {
    EXPECT_TRUE(fails_with(cause, [&] { Kernel::load(file("k.csv", bytes)); })) << bytes;
  }
};

TEST_F(KernelFile, ReadsTextAsPeopleAndSpreadsheetsWriteIt) {
  for (const char* text : {
           "1,-0.5,2\n0,0.25,3\n",
           "1, -0.5, 2,\r\n0, 0.25, 3,",
           "1;-0,5;2\r0;0,25;3\r",
           "1;-0.5;2\n0;0.25;3\n",
           "1\t-0,5\t2\n0\t0,25\t3\n",
           "  1   -5e-1  +2\n  0\t.25 3.\n",
           "\xEF\xBB\xBF\"1\",\"-0,5\",\"2\"\n\"0\",\"0,25\",\"3\"\n",
           "sep=;\nSharpen 3x2;;\n;;\n1;-0,5;2\n\n0;0,25;3\n;;\n",
           "1 -0,5 2\n0 0,25 3\n",
           "1 \t-0,5\t 2\n0 \t0,25\t 3\n",
           "Sharpen kernel 3x2\n------\n1 -0.5 2\n0 0.25 3\n",
           "Kernel size 3\n1 -0.5 2\n0 0.25 3\n",
           "3 x 2 blur\n1 -0.5 2\n0 0.25 3\n",
           "Gauss, sigma 1.5, 3x2\n1,-0.5,2\n0,0.25,3\n",
           "left,centre,right\n1,-0.5,2\n0,0.25,3\n",
           "Kernel 7\n# by hand\n1 -1/2 2  # top\n0 1/4 3 // bottom\n",
           ",1,\u22120.5,2\n,0,0.25,3\n",
           "[[ 1.  -0.5  2. ]\n [ 0.   0.25 3. ]]\n",
           "```csv\n1,-0.5,2\n0,0.25,3\n```\n",
           "[[1, -0.5, 2],\n [0, 0.25, 3]]\n",
       }) {
    expect_kernel(text, 3, {1, -0.5, 2, 0, 0.25, 3});
  }
  expect_kernel(
      "\xFF\xFE"
      "1\0\t\0"
      "2\0\r\0\n\0"s,
      2, {1, 2});
  expect_kernel("1\n2\n1\n", 1, {1, 2, 1});
  expect_kernel("1x3\n1\n2\n1\n", 1, {1, 2, 1});
  expect_kernel("sep=;\n0,25\n0,5\n", 1, {0.25, 0.5});
  expect_kernel("1,0\n0,-1\n", 2, {1, 0, 0, -1});
}

TEST_F(KernelFile, NamesTheLineRatherThanGuess) {
  expect_refusal("1,2,1\n2,4\n1,2,1\n", "k.csv', line 2: it has 2 value(s), but line 1 has 3");
  expect_refusal("l,2,1\n2,4,2\n", "line 1: 'l' is not a number");
  expect_refusal("1,2,1\n2,,2\n", "line 2: a cell is empty");
  expect_refusal("1 2\n3 nan\n", "line 2: 'nan' is not a finite number");
  expect_refusal("1,2\n#DIV/0!,4\n", "line 2: '#DIV/0!' is not a number");
  expect_refusal("0,25\n0,5\n0,25\n", "line 1: a comma in '0,25' may separate values");
  expect_refusal("0,25\n1,5\n0,25\n", "line 1: a comma in '0,25' may separate values");
  expect_refusal("#DIV/0!,#DIV/0!\n1,2\n", "line 1: '#DIV/0!' is not a number");
  expect_refusal("n/a,n/a\n1,2\n", "line 1: 'n/a' is not a number");
  expect_refusal("one,2,1\n2,4,2\n", "line 1: 'one' is not a number");
  expect_refusal("1,5;2\n3,5\n", "one kind of separator");
  expect_refusal("1,2\n3\n", "line 2: it has 1 value(s), but line 1 has 2");
  expect_refusal("1,05,2,5\n", "may separate values");
  expect_refusal("1.234;2\n3;4\n", "line 1: the '.' in '1.234' may mark decimals or thousands");
  expect_refusal("1\t2\n3\t1,234\n", "line 2: the ',' in '1,234' may mark");
  expect_refusal("0,1,2\n1,2,1\n2,4,2\n1,2,1\n", "line 1: it may be column numbers");
  expect_refusal("[[1, 2], [3, 4]]", "one row a line");
  expect_refusal("1 2; 3 4", "one row a line");
  expect_refusal("1,2\n3,4\nthe end\n", "line 3: 'the end' is not a number");
  expect_refusal("1;1.250,5\n", "thousands marks");
  expect_refusal("# nothing\n\n", "holds no numbers");
  expect_refusal("PK\3\4\0\0"s, "neither text nor NPY");
  EXPECT_TRUE(fails_with("No such file", [&] { Kernel::load(folder_ / "missing.csv"); }));
}

TEST_F(KernelFile, ReadsArraysOfAnyRealTypeAndOrder) {
  expect_kernel(npy_file("<f8", "(3,)", bytes_of<double>({0.1, -2, 3})), 3, {0.1, -2, 3});
  expect_kernel(npy_file("<i8", "(2, 1)", bytes_of<std::int64_t>({-5, 7})), 1, {-5, 7});
  expect_kernel(npy_file(">i2", "(2,)", "\xFF\xFE\1\0"s), 2, {-2, 256});
  expect_kernel(npy_file("|b1", "(2,)", "\1\0"s), 2, {1, 0});
  expect_kernel(npy_file("<f2", "(3,)", bytes_of<std::uint16_t>({0x3C00, 0xB400, 1})), 3,
                {1, -0.25, 0x1p-24});
  expect_kernel(npy_file("|u1", "(2, 3)", "\1\4\2\5\3\6", true), 3, {1, 2, 3, 4, 5, 6});
}

TEST_F(KernelFile, RefusesArraysThatAreNoKernel) {
  expect_refusal(npy_file("<c8", "(1,)", "12345678"), "complex64");
  expect_refusal(npy_file("|u1", "(1, 1, 1)", "1"), "(1, 1, 1)");
  expect_refusal(npy_file("|u1", "(0, 3)", ""), "(0, 3)");
  expect_refusal(npy_file("<f8", "(4000000000, 4000000000)", "1"), "truncated");
  expect_refusal(npy_file("<f4", "(1,)", bytes_of<float>({std::numeric_limits<float>::infinity()})),
                 "not a finite number");
}

}  // namespace
}  // namespace pixlane::test
