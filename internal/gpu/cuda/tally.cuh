// Segmented reductions over rows that are sorted by group and then by score. A tier is a group's rows with one score.
// Every term is at least 0 and sums form a tree, so they need no compensation to stay within 1e-12.

// What a row begins.
enum { TIER = 1, GROUP = 2 };

struct Edges {
  Column score, group;
  const u32 *rows, *keys;
  u8 *begins;
  u32 n, keyed;  // TIER or GROUP, if keys tell all the scores or all the groups apart

  __device__ bool differs(const Column &c, u32 what, u32 i) const {
    if (keyed == what) return keys[i] != keys[i - 1];
    return c.kind != NONE && key(c, rows[i] & ~POSITIVE) != key(c, rows[i - 1] & ~POSITIVE);
  }
};

KERNEL mark_edges(Edges e) {
  each_in_tile(e.n, [&](u32 i) { e.begins[i] = i == 0 || e.differs(e.group, GROUP, i) ? GROUP | TIER : e.differs(e.score, TIER, i); });
}

// These three are laid out as in package state.
struct Mass {
  double pos, neg;
  __device__ Mass operator+(Mass o) const { return {pos + o.pos, neg + o.neg}; }
};

struct Cut {
  double score;
  Mass above, at;
  i64 unused[2];
};

struct Summary {
  Mass mass;
  double wrong, tied;
  u64 wrong_count, tied_count;
  u32 rows_end, cuts_end, top_end, unused;
};

// How a row adds to a Mass.
enum { COUNTED, WEIGHED, GRADED };

// Tiers gives each group a Summary, and each tier with positive weight a Cut.
struct Tiers {
  Column label, score, weight;
  const u32 *rows;
  const u8 *begins;
  Summary *groups;
  Cut *cuts;
  u32 *group_of_cut;
  u32 n, mode;

  // T is a stretch of rows. Its head is those before the first tier that begins in it.
  struct T {
    u32 groups, cuts;  // that begin in it
    u32 begins, positive_head;
    Mass above, at;  // of its last group: before the last tier, and in it
  };

  static __device__ T join(T a, T b) {
    const bool makes_cut = b.positive_head && a.begins && a.at.pos == 0;
    T t{a.groups + b.groups, a.cuts + b.cuts + makes_cut, a.begins | b.begins, a.positive_head || (!a.begins && b.positive_head), b.above, b.at};
    if (b.begins == TIER) t.above = a.above + a.at + b.above;
    if (!b.begins) t.above = a.above, t.at = a.at + b.at;
    return t;
  }
  __device__ Mass mass(u32 entry) const {
    const double positive = entry >= POSITIVE;
    if (mode == COUNTED) return {positive, 1 - positive};
    const double w = value(weight, entry & ~POSITIVE);
    if (mode == GRADED) return {positive, w};
    const double y = value(label, entry & ~POSITIVE);
    return {w * y, w * (1 - y)};
  }
  __device__ T load(u32 i) const {
    const Mass m = mass(rows[i]);
    const u32 b = begins[i];
    return {b >= GROUP, b && m.pos > 0, b, !b && m.pos > 0, {}, m};
  }
  __device__ void store(u32 i, T t) const {
    const u32 next = i + 1 < n ? begins[i + 1] : GROUP | TIER;
    if (next && t.at.pos > 0) {
      cuts[t.cuts - 1] = {value(score, rows[i] & ~POSITIVE) + 0.0, t.above, t.at, {}};
      group_of_cut[t.cuts - 1] = t.groups - 1;
    }
    if (next & GROUP) groups[t.groups - 1] = {t.above + t.at, 0, 0, 0, 0, i + 1, t.cuts, 0, 0};
  }
};

KERNEL tiers(Scan s, Tiers op) { scan(s, op); }

// Pairs adds to each group's Summary the pairs in which the positive scores lower or ties, as state.PairCounter holds them.
struct Pairs {
  const Cut *cuts;
  const u32 *group_of_cut;
  Summary *groups;
  u64 mode;

  struct T {
    double wrong, tied;
    u64 wrong_count, tied_count;  // Fewer than 2^31 rows have fewer than 2^60 pairs.
    u64 begins;
  };

  static __device__ T join(T a, T b) {
    return b.begins ? b : T{a.wrong + b.wrong, a.tied + b.tied, a.wrong_count + b.wrong_count, a.tied_count + b.tied_count, a.begins};
  }
  static __device__ double inverse_scale(double x) {
    const i64 exponent = min(max(__double_as_longlong(x) >> 52, 1ll), 2045ll);
    return __longlong_as_double((2046 - exponent) << 52);
  }
  __device__ T load(u32 i) const {
    const Cut &c = cuts[i];
    const u64 begins = i == 0 || group_of_cut[i] != group_of_cut[i - 1];
    if (mode == COUNTED) return {0, 0, (u64)c.at.pos * (u64)c.above.neg, (u64)c.at.pos * (u64)c.at.neg, begins};
    const Mass total = groups[group_of_cut[i]].mass;
    const double pos = c.at.pos * inverse_scale(total.pos), unit = inverse_scale(total.neg);
    return {pos * (c.above.neg * unit), pos * (c.at.neg * unit), 0, 0, begins};
  }
  __device__ void store(u32 i, T t) const {
    Summary &g = groups[group_of_cut[i]];
    if (i + 1 == g.cuts_end) g.wrong = t.wrong, g.tied = t.tied, g.wrong_count = t.wrong_count, g.tied_count = t.tied_count;
  }
};

KERNEL pairs(Scan s, Pairs op) { scan(s, op); }
