// A stable radix sort of rows, by 32 bits of a key at a time and 8 of those in a pass.

// A sorted entry is a row's number, with this bit set if its label is above 0. Counting then needs no further reads.
constexpr u32 POSITIVE = 1u << 31;

struct Keys {
  Column column, label;
  u32 *keys, *rows;
  u32 n, shift;
  u64 first;  // rows are yet to be numbered
};

// make_keys sets keys that put the highest value first.
KERNEL make_keys(Keys k) {
  each_in_tile(k.n, [&](u32 i) {
    if (k.first) k.rows[i] = value(k.label, i) > 0 ? i | POSITIVE : i;
    k.keys[i] = ~key(k.column, k.first ? i : k.rows[i] & ~POSITIVE) >> k.shift;
  });
}

constexpr u32 DIGITS = THREADS, WARP = 32, WARPS = THREADS / WARP;

struct Pass {
  const u32 *keys, *rows;
  u32 *keys_out, *rows_out;
  u32 *counts;  // of each digit in each tile, and then where each ends in the output
  u32 n, shift;

  __device__ u32 digit(u32 key) const { return key >> shift & (DIGITS - 1); }
  __device__ u32 cell(u32 digit) const { return digit * gridDim.x + blockIdx.x; }
};

struct Plus {
  typedef u32 T;
  static __device__ T join(T a, T b) { return a + b; }
};

KERNEL count_digits(Pass p) {
  __shared__ u32 counts[DIGITS];
  counts[threadIdx.x] = 0;
  __syncthreads();
  each_in_tile(p.n, [&](u32 i) { atomicAdd(&counts[p.digit(p.keys[i])], 1u); });
  __syncthreads();
  p.counts[p.cell(threadIdx.x)] = counts[threadIdx.x];
}

struct Ends : Plus {
  u32 *counts;
  __device__ u32 load(u32 i) const { return counts[i]; }
  __device__ void store(u32 i, u32 end) const { counts[i] = end; }
};

KERNEL scan_digits(Scan s, Ends op) { scan(s, op); }

// rank_in_warp returns how many of the warp's earlier keys have this digit, and counts this one.
__device__ u32 rank_in_warp(u32 digit, u32 *counts) {
  u32 alike = ~0u;
  for (u32 bit = 1; bit < DIGITS; bit *= 2) {
    const u32 set = __ballot_sync(~0u, digit & bit);
    alike &= digit & bit ? set : ~set;
  }
  const u32 earlier = counts[digit], ahead = __popc(alike & ((1u << threadIdx.x % WARP) - 1));
  __syncwarp();
  if (ahead == 0) counts[digit] = earlier + __popc(alike);
  __syncwarp();
  return earlier + ahead;
}

// scatter_digits orders a tile in shared memory first, so that each digit's keys are written together.
KERNEL scatter_digits(Pass p) {
  __shared__ u32 counts[WARPS][DIGITS], moves[DIGITS], keys[TILE], rows[TILE];
  const u32 t = threadIdx.x, warp = t / WARP, first = blockIdx.x * TILE + warp * WARP * ITEMS + t % WARP;
  for (u32 w = 0; w < WARPS; w++) counts[w][t] = 0;
  __syncthreads();

  // Keys past the end have the last digit, and so stay past the end.
  u32 own[ITEMS], rank[ITEMS];
#pragma unroll
  for (u32 j = 0; j < ITEMS; j++) own[j] = first + j * WARP < p.n ? p.keys[first + j * WARP] : ~0u;
#pragma unroll
  for (u32 j = 0; j < ITEMS; j++) rank[j] = rank_in_warp(p.digit(own[j]), counts[warp]);
  __syncthreads();

  // Thread t finds where digit t starts: in the tile for each warp, and in the output.
  u32 in_tile = 0;
  for (u32 w = 0; w < WARPS; w++) in_tile += counts[w][t];
  u32 start = block_scan<Plus>(in_tile);
  moves[t] = (p.cell(t) ? p.counts[p.cell(t) - 1] : 0) - start;
  for (u32 w = 0; w < WARPS; w++) {
    const u32 count = counts[w][t];
    counts[w][t] = start;
    start += count;
  }
  __syncthreads();

#pragma unroll
  for (u32 j = 0; j < ITEMS; j++) {
    if (first + j * WARP >= p.n) continue;
    const u32 at = counts[warp][p.digit(own[j])] + rank[j];
    keys[at] = own[j];
    rows[at] = p.rows[first + j * WARP];
  }
  __syncthreads();
  each_in_tile(p.n, [&](u32 i) {
    const u32 at = i % TILE, to = moves[p.digit(keys[at])] + at;
    p.keys_out[to] = keys[at];
    p.rows_out[to] = rows[at];
  });
}
