// Passes over one column as it lies.

// Survey finds what the input checks need, and which bits of the keys a sort can skip.
struct Survey {
  Column column;

  enum { ANY = 1, NOT_A_NUMBER = 2, FRACTION = 4 };
  struct T {
    double lo, hi;
    u64 ones, zeros;  // bits that are so in some key
    u64 seen;
  };

  static __device__ T join(T a, T b) {
    if (!a.seen || !b.seen) return a.seen ? a : b;
    return {fmin(a.lo, b.lo), fmax(a.hi, b.hi), a.ones | b.ones, a.zeros | b.zeros, a.seen | b.seen};
  }
  __device__ T load(u32 i) const {
    const double v = value(column, i);
    const u64 k = key(column, i);
    return {v, v, k, ~k, (u64)(ANY | (v != v ? NOT_A_NUMBER : 0) | (v != trunc(v) ? FRACTION : 0))};
  }
  __device__ void store(u32, T) const {}
};

KERNEL survey(Scan s, Survey op) { scan(s, op); }

struct Pack {
  Column column;
  char *out;
  u64 n, width;  // of an element of out, in bytes
};

// pack makes a column contiguous, and 16-bit floats 32 bits wide.
KERNEL pack(Pack p) {
  each_in_tile(p.n, [&](u32 i) {
    if (p.column.kind >= FLOAT16) {
      ((float *)p.out)[i] = narrow(p.column, i);
      return;
    }
    for (u32 b = 0; b < p.width; b++) p.out[i * p.width + b] = p.column.data[i * p.column.stride + b];
  });
}
