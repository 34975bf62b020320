/* scheduler.c: runs the threads of a block as fibers. A fiber takes one thread after another until one has to wait, so
 * threads that never wait share a stack. The latest thread to be woken runs first, which lets a warp run as far ahead
 * of the others as the barriers allow. */
#include "scheduler.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "fiber.h"
#include "memory.h"

enum { WARP = 32, STACK_BYTES = 256 * 1024 };

/* NOLINTBEGIN(bugprone-macro-parentheses): `lane` is a name that the loop declares */
#define EACH_LANE(lane, lanes) \
  for (unsigned rest = (lanes), lane = 0; rest && ((lane) = (unsigned)__builtin_ctz(rest), 1); rest &= rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

#define PLACE(site) (site).file, (site).line /* for %s:%d */

typedef struct {
  void *fiber;   /* while it waits or is ready */
  int64_t value; /* what it brought to a meeting, and then what it takes away */
  unsigned mask;
  test_collective kind;
  int source;
  test_site site;
} thread_state;

typedef struct {
  unsigned alive;   /* lanes that have not ended */
  unsigned waiting; /* lanes in a collective */
} warp_state;

struct scheduler {
  test_block block; /* first, as kernels hand it back */
  const gpu_node *node;
  thread_state threads[MAX_THREADS];
  warp_state warps[MAX_THREADS / WARP];
  int alive, unstarted;
  unsigned turn, scramble; /* threads start in the order turn ^ scramble */
  unsigned ready[MAX_THREADS], at_barrier[MAX_THREADS];
  int ready_count, barrier_count, barrier_vote;
  void *caller, *idle[MAX_THREADS]; /* fibers */
  char *stacks[MAX_THREADS], *shared;
  int idle_count, stack_count;
};

static bool same_site(test_site a, test_site b) {
  return a.line == b.line && a.file == b.file;
}

static _Noreturn ORR_PRINTF(2) void stop(const scheduler *self, const char *format, ...) {
  const gpu_kernel *kernel = self->node->kernel;
  fprintf(stderr, "test-gpu: kernel %s (%s), block %u: ", kernel->name, kernel->source_path, self->block.block.x);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  abort();
}

/* A barrier alone cannot deadlock, so some warp is in a collective. */
static _Noreturn void stop_deadlocked(const scheduler *self) {
  int index = 0;
  while (!self->warps[index].waiting) index++;
  const warp_state *warp = &self->warps[index];
  const thread_state *lanes = self->threads + (ptrdiff_t)index * WARP, *first = lanes + __builtin_ctz(warp->waiting);
  unsigned absent = first->mask & warp->alive;
  EACH_LANE(lane, warp->waiting) if (lanes[lane].mask == first->mask) absent &= ~(1U << lane);
  stop(self, "deadlock: warp %d waits at %s:%d, with mask %08x, for lanes %08x, the first of which waits at %s:%d",
       index, PLACE(first->site), first->mask, absent, PLACE(lanes[__builtin_ctz(absent)].site));
}

static void run_threads(void *argument);

static void *idle_fiber(scheduler *self) {
  if (self->idle_count) return self->idle[--self->idle_count];
  char *stack = guarded_allocate(STACK_BYTES);
  if (!stack) stop(self, "no memory for a thread's stack");
  self->stacks[self->stack_count++] = stack;
  const ptrdiff_t stagger = (ptrdiff_t)(self->stack_count % 64) * 320; /* spreads the stacks over the cache's sets */
  return fiber_create(stack + STACK_BYTES - stagger, run_threads, self);
}

/* Picks the fiber to run in place of one that cannot go on. */
static void *next_fiber(scheduler *self) {
  if (self->ready_count) {
    self->block.thread.x = self->ready[--self->ready_count];
    return self->threads[self->block.thread.x].fiber;
  }
  if (self->unstarted) return idle_fiber(self);
  if (self->alive) stop_deadlocked(self);
  return self->caller;
}

/* Hands a result to a thread in a meeting. The running thread needs no waking. */
static void wake(scheduler *self, unsigned thread, int64_t result) {
  self->threads[thread].value = result;
  if (thread != self->block.thread.x) self->ready[self->ready_count++] = thread;
}

static int64_t combine(test_collective kind, int64_t a, int64_t b) {
  switch (kind) {
  case TEST_ADD: return a + b;
  case TEST_MIN: return a < b ? a : b;
  case TEST_MAX: return a > b ? a : b;
  default: return a | b;
  }
}

/* Ends the collective that `member` is in, if all of its lanes have come or ended. */
static bool finish_collective(scheduler *self, unsigned member) {
  warp_state *warp = &self->warps[member / WARP];
  const unsigned base = member / WARP * WARP;
  const thread_state *call = &self->threads[member], *lanes = self->threads + base;
  const unsigned present = call->mask & warp->alive;
  if (present & ~warp->waiting) return false;

  int64_t values[WARP], total = call->value;
  EACH_LANE(lane, present) {
    if (lanes[lane].mask != call->mask) return false; /* it has a meeting with other lanes first */
    if (!same_site(lanes[lane].site, call->site) || lanes[lane].kind != call->kind)
      stop(self, "threads %u and %u meet from different calls, %s:%d and %s:%d", member, base + lane, PLACE(call->site),
           PLACE(lanes[lane].site));
    values[lane] = lanes[lane].value;
    if (base + lane != member) total = combine(call->kind, total, values[lane]);
  }
  warp->waiting &= ~present;
  EACH_LANE(lane, present) {
    const int source = lanes[lane].source;
    wake(self, base + lane, call->kind != TEST_SHUFFLE ? total : present >> source & 1 ? values[source] : TEST_POISON);
  }
  return true;
}

static int64_t meet_warp(test_block *block, unsigned mask, test_collective kind, int64_t value, int source,
                         test_site site) {
  scheduler *self = (scheduler *)block;
  const unsigned index = block->thread.x, lane_bit = 1U << index % WARP;
  if (!(mask & lane_bit)) stop(self, "thread %u is not in its own mask %08x, at %s:%d", index, mask, PLACE(site));
  thread_state *thread = &self->threads[index];
  *thread = (thread_state){.value = value, .mask = mask, .kind = kind, .source = source, .site = site};
  self->warps[index / WARP].waiting |= lane_bit;
  if (!finish_collective(self, index)) fiber_switch(&thread->fiber, next_fiber(self));
  return thread->value;
}

static bool finish_barrier(scheduler *self) {
  if (self->barrier_count < self->alive) return false;
  for (int i = 0; i < self->barrier_count; i++) wake(self, self->at_barrier[i], self->barrier_vote != 0);
  self->barrier_count = self->barrier_vote = 0;
  return true;
}

static int meet_block(test_block *block, int vote, test_site site) {
  scheduler *self = (scheduler *)block;
  thread_state *thread = &self->threads[block->thread.x];
  thread->site = site;
  self->at_barrier[self->barrier_count++] = block->thread.x;
  self->barrier_vote |= vote;
  const unsigned first = self->at_barrier[0];
  if (!same_site(self->threads[first].site, site))
    stop(self, "threads %u and %u meet at different barriers, %s:%d and %s:%d", first, block->thread.x,
         PLACE(self->threads[first].site), PLACE(site));
  if (!finish_barrier(self)) fiber_switch(&thread->fiber, next_fiber(self));
  return (int)thread->value;
}

/* A thread that has ended counts as having come to every meeting. */
static void end_thread(scheduler *self, unsigned index) {
  warp_state *warp = &self->warps[index / WARP];
  warp->alive &= ~(1U << index % WARP);
  self->alive--;
  EACH_LANE(lane, warp->waiting) if (warp->waiting >> lane & 1) finish_collective(self, index / WARP * WARP + lane);
  finish_barrier(self);
}

/* The body of every fiber. */
static void run_threads(void *argument) {
  scheduler *self = argument;
  for (;;) {
    while (self->unstarted && !self->ready_count) {
      const unsigned index = self->turn++ ^ self->scramble;
      if (index >= self->block.threads.x) continue;
      self->unstarted--;
      self->block.thread.x = index;
      self->node->kernel->program->run_thread(&self->block, self->node->parameters);
      end_thread(self, index);
    }
    void *next = next_fiber(self);
    fiber_switch(&self->idle[self->idle_count++], next);
  }
}

void scheduler_run(scheduler *self, const gpu_node *node, int block, unsigned random) {
  const test_program *program = node->kernel->program;
  const size_t shared_bytes = ((size_t)node->shared_bytes + 15) / 16 * 16;
  const unsigned threads = (unsigned)node->threads;
  self->node = node;
  self->block = (test_block){.block = {(unsigned)(block % node->blocks), (unsigned)(block / node->blocks)},
                             .threads = {threads, 1},
                             .blocks = {(unsigned)node->blocks, 1},
                             .dynamic_shared = self->shared + MAX_SHARED_BYTES - shared_bytes,
                             .meet_warp = meet_warp,
                             .meet_block = meet_block};
  poison(self->block.dynamic_shared, shared_bytes);
  poison(program->shared_begin, (size_t)(program->shared_end - program->shared_begin));
  for (unsigned first = 0; first < threads; first += WARP)
    self->warps[first / WARP].alive = threads - first >= WARP ? ~0U : (1U << (threads - first)) - 1;
  self->alive = self->unstarted = node->threads;
  self->turn = 0;
  self->scramble = random & (~0U >> __builtin_clz((threads - 1) | 1));
  fiber_switch(&self->caller, idle_fiber(self));
}

scheduler *scheduler_create(void) {
  scheduler *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  self->shared = guarded_allocate(MAX_SHARED_BYTES);
  if (self->shared) return self;
  free(self);
  return NULL;
}

void scheduler_destroy(scheduler *self) {
  if (!self) return;
  for (int i = 0; i < self->stack_count; i++) guarded_release(self->stacks[i]);
  guarded_release(self->shared);
  free(self);
}
