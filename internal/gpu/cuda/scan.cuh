// Scans and reductions under any associative operation. They take three launches, so that
// no block waits for another and the order of additions is fixed.
//
// An operation has a type T whose zero value is neutral, and:
//   T join(T earlier, T later)
//   T load(u32 i)
//   void store(u32 i, T through_i)

constexpr u32 THREADS = 256, ITEMS = 16, TILE = THREADS * ITEMS;

// The launches, in order. A reduction leaves out the last.
enum { SUM_TILES, SCAN_SUMS, APPLY };

struct Scan {
  void *sums;  // a T for each tile, and then the total
  u32 n, phase;
};

// block_scan returns the join of the earlier threads' values. Every thread must call it.
template <class Op>
__device__ typename Op::T block_scan(typename Op::T own) {
  typedef typename Op::T T;
  __shared__ T all[THREADS];
  const u32 t = threadIdx.x;
  for (u32 step = 1; step < THREADS; step *= 2) {
    all[t] = own;
    __syncthreads();
    if (t >= step) own = Op::join(all[t - step], own);
    __syncthreads();
  }
  all[t] = own;
  __syncthreads();
  T before = t ? all[t - 1] : T{};
  __syncthreads();
  return before;
}

// scan_in_block replaces each of n values by the join of those before it, and puts the total after them.
template <class Op>
__device__ void scan_in_block(typename Op::T *values, u32 n) {
  typedef typename Op::T T;
  const u32 each = (n + THREADS - 1) / THREADS, from = threadIdx.x * each, to = min(from + each, n);
  T sum{};
  for (u32 i = from; i < to; i++) sum = Op::join(sum, values[i]);
  sum = block_scan<Op>(sum);
  for (u32 i = from; i < to; i++) {
    T own = values[i];
    values[i] = sum;
    sum = Op::join(sum, own);
  }
  if (threadIdx.x == THREADS - 1) values[n] = sum;
}

template <class Op>
__device__ void scan(const Scan &s, const Op &op) {
  typedef typename Op::T T;
  T *sums = (T *)s.sums;
  if (s.phase == SCAN_SUMS) return scan_in_block<Op>(sums, (s.n + TILE - 1) / TILE);

  const u32 from = blockIdx.x * TILE + threadIdx.x * ITEMS, to = min(from + ITEMS, s.n);
  T own{};
  for (u32 i = from; i < to; i++) own = Op::join(own, op.load(i));
  T sum = block_scan<Op>(own);
  if (s.phase == SUM_TILES) {
    if (threadIdx.x == THREADS - 1) sums[blockIdx.x] = Op::join(sum, own);
    return;
  }
  sum = Op::join(sums[blockIdx.x], sum);
  for (u32 i = from; i < to; i++) op.store(i, sum = Op::join(sum, op.load(i)));
}

// each_in_tile calls f for this thread's share of the block's tile, so that neighbouring threads take neighbouring items.
template <class F>
__device__ void each_in_tile(u32 n, F f) {
  for (u32 j = 0, i = blockIdx.x * TILE + threadIdx.x; j < ITEMS && i < n; j++, i += THREADS) f(i);
}
