/* selection_kernels.h: turns marks, a bit for each candidate, into a list in rising order. */

ORR_FUNCTION int count_bits(uint32_t bits) {
#if ORR_GPU
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

ORR_FUNCTION bool is_marked(const int32_t *marks, int candidate) {
  return (uint32_t)marks[candidate / 32] >> candidate % 32 & 1;
}

/* The mark must not be set yet. */
ORR_FUNCTION void set_mark(int32_t *marks, int candidate) {
  orr_atomic_add(marks + candidate / 32, (int32_t)(1U << candidate % 32));
}

/* By chunk. The host turns the counts into starts. */
#define COUNT_MARKS_FIELDS(X) X(READS, uint32_t, marks) X(WRITES, int32_t, starts)
ORR_ITEM_OP(count_marks, COUNT_MARKS_FIELDS) {
  int count = 0;
  for (int k = 0; k < CHUNK_WORDS; k++) count += count_bits(args->marks[(int64_t)item * CHUNK_WORDS + k]);
  args->starts[item] = count;
}

/* By word. Candidates are listed modulo `period`, a multiple of 32. */
#define LIST_MARKS_FIELDS(X) \
  X(READS, uint32_t, marks) X(READS, int32_t, starts) X(WRITES, int32_t, list) X(VALUE, int32_t, period)
ORR_ITEM_OP(list_marks, LIST_MARKS_FIELDS) {
  uint32_t bits = args->marks[item];
  if (!bits) return;
  int place = args->starts[item / CHUNK_WORDS];
  for (int word = item - item % CHUNK_WORDS; word < item; word++) place += count_bits(args->marks[word]);
  for (const int first = 32 * item % args->period; bits; bits &= bits - 1)
    args->list[place++] = first + count_bits(~bits & (bits - 1));
}
