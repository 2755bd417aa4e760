// The top of each group, among rows that are sorted by group and then by score.

// first_where returns the first i in [from, to) for which a test holds, or to. It must hold for all later ones.
template <class F>
__device__ u32 first_where(u32 from, u32 to, F holds) {
  while (from < to) {
    const u32 middle = from + (to - from) / 2;
    if (holds(middle)) {
      to = middle;
    } else {
      from = middle + 1;
    }
  }
  return from;
}

// As in package state.
struct Ranked {
  double label, score;
};

// Top counts each group's rows through the tier that holds its last rank.
struct Top : Plus {
  Column label, score;
  const u32 *rows;
  Summary *groups;
  Ranked *out;
  u32 group_count, depth;

  __device__ u32 first_row(u32 group) const { return group ? groups[group - 1].rows_end : 0; }
  __device__ u32 load(u32 group) const {
    const u32 from = first_row(group), to = groups[group].rows_end;
    if (to - from <= depth) return to - from;
    const u64 last = key(score, rows[from + depth - 1] & ~POSITIVE);
    return first_where(from + depth, to, [&](u32 i) { return key(score, rows[i] & ~POSITIVE) != last; }) - from;
  }
  __device__ void store(u32 group, u32 end) const { groups[group].top_end = end; }
};

KERNEL count_top(Scan s, Top op) { scan(s, op); }

KERNEL gather_top(Top t) {
  each_in_tile(t.groups[t.group_count - 1].top_end, [&](u32 i) {
    const u32 group = first_where(0, t.group_count, [&](u32 g) { return t.groups[g].top_end > i; });
    const u32 row = t.rows[t.first_row(group) + i - (group ? t.groups[group - 1].top_end : 0)] & ~POSITIVE;
    t.out[i] = {value(t.label, row), value(t.score, row)};
  });
}
