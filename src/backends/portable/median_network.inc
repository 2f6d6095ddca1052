// The sorting networks of WindowMedian, for the CPU and CUDA. Include this inside a namespace that
// has `lesser` and `greater` for its vectors, with PIXLANE_NETWORK_FUNCTION and
// PIXLANE_NETWORK_UNROLL defined. The compiler drops the comparisons that no median depends on.

/// Batcher's odd-even merge of two sorted lists, whose items lie `Step` apart.
template <int N, int M, int Step = 1, class V>
PIXLANE_NETWORK_FUNCTION void merge_sorted(const V* a, const V* b, V* out) {
  if constexpr (N == 0 || M == 0) {
    PIXLANE_NETWORK_UNROLL for (int i = 0; i < N + M; ++i) out[i] = (N == 0 ? b : a)[i * Step];
  } else if constexpr (N == 1 && M == 1) {
    out[0] = lesser(*a, *b);
    out[1] = greater(*a, *b);
  } else {
    constexpr int odd_count = N / 2 + M / 2;
    constexpr int even_count = N + M - odd_count;
    V evens[even_count];
    V odds[odd_count];
    merge_sorted<(N + 1) / 2, (M + 1) / 2, 2 * Step>(a, b, evens);
    merge_sorted<N / 2, M / 2, 2 * Step>(N > 1 ? a + Step : a, M > 1 ? b + Step : b, odds);
    out[0] = evens[0];
    out[N + M - 1] = even_count > odd_count ? evens[even_count - 1] : odds[odd_count - 1];
    PIXLANE_NETWORK_UNROLL for (int i = 0; i < (N + M - 1) / 2; ++i) {
      merge_sorted<1, 1>(odds + i, evens + i + 1, out + 2 * i + 1);
    }
  }
}

/// Sorts `N` of the taps that a window has in one row.
template <int N, class Column, class V>
PIXLANE_NETWORK_FUNCTION void sort_taps(const Column& column, int row, V* out, int first = 0) {
  if constexpr (N == 1) {
    out[0] = column.load(row, first);
  } else {
    V left[N / 2];
    V right[N - N / 2];
    sort_taps<N / 2>(column, row, left, first);
    sort_taps<N - N / 2>(column, row, right, first + N / 2);
    merge_sorted<N / 2, N - N / 2>(left, right, out);
  }
}

/// A window's median, from one sorted row and the sorted samples of all the others.
template <int Side, class V>
PIXLANE_NETWORK_FUNCTION V median_of(const V* row, const V* others) {
  constexpr int middle = Side * Side / 2;
  V median = others[middle];
  PIXLANE_NETWORK_UNROLL for (int i = 0; i < Side; ++i) {
    median = lesser(median, greater(row[i], others[middle - 1 - i]));
  }
  return median;
}

template <int N, class V>
PIXLANE_NETWORK_FUNCTION void copy_sorted(const V* from, V* to) {
  merge_sorted<N, 0>(from, from, to);
}

/// Goes down a column of windows two at a time, so `rows` is rounded up to an even number. Each
/// input row is sorted once, and the rows that both windows cover are merged once.
///
/// `column.load(row, tap)` counts rows from the top of the first window, and
/// `column.store(row, median)` takes the results.
template <int Side, class V, class Column>
PIXLANE_NETWORK_FUNCTION void find_medians(const Column& column, int rows) {
  V first[Side];           // The upper window's first row.
  V before_last[Side];     // Its last row but one.
  V third[Side];           // Its third row, in a window of five.
  V upper_pair[2 * Side];  // Its second and third rows together, likewise.
  sort_taps<Side>(column, 0, first);
  sort_taps<Side>(column, Side - 2, before_last);
  if constexpr (Side == 5) {
    V second[Side];
    sort_taps<Side>(column, 1, second);
    sort_taps<Side>(column, 2, third);
    merge_sorted<Side, Side>(second, third, upper_pair);
  }
  for (int row = 0; row < rows; row += 2) {
    V last[Side];
    V shared[Side * (Side - 1)];
    sort_taps<Side>(column, row + Side - 1, last);
    if constexpr (Side == 5) {
      V lower_pair[2 * Side];
      merge_sorted<Side, Side>(before_last, last, lower_pair);
      merge_sorted<2 * Side, 2 * Side>(upper_pair, lower_pair, shared);
      copy_sorted<2 * Side>(lower_pair, upper_pair);
    } else {
      merge_sorted<Side, Side>(before_last, last, shared);
    }
    column.store(row, median_of<Side>(first, shared));
    sort_taps<Side>(column, row + Side, before_last);
    column.store(row + 1, median_of<Side>(before_last, shared));
    copy_sorted<Side>(Side == 5 ? third : last, first);
    copy_sorted<Side>(last, third);
  }
}
