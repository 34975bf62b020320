/* team.c: running steps with no barriers. A launch passes through stages, each a set of tasks. Whichever thread ends a
 * stage opens those that waited for it, so a long launch fills the gaps in a chain of short ones. Every thread has a
 * share of each stage, the same in every step, so its data stay in its cache. It helps with other shares only when
 * it has nothing left of its own in any stage. */
#include "team.h"

#include "buffer.h"
#include "processor.h"
#include "tasks.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { SPINS_BEFORE_YIELD = 2000 };

/* The tasks that nobody has claimed: the first in the low half, and the end in the high half. */
typedef struct {
  _Alignas(CACHE_LINE) _Atomic uint64_t tasks;
  double seconds; /* that its thread has given the launch in this step, if profiled */
} share;

typedef struct {
  _Alignas(CACHE_LINE) atomic_int unfinished; /* tasks */
  cpu_buffer *merging;                        /* what this stage merges; if NULL it is a pass of the launch itself */
  int passes_done;
  int rounds_done; /* of the loop that it ends */
} stage;

typedef struct {
  _Atomic uint64_t low, high;
} shown_set;

struct cpu_team {
  int threads;
  share *shares; /* by launch, then by thread */
  cpu_steps steps;
  stage stages[ORR_MAX_LAUNCHES];

  /* Written under the lock. They stay put for as long as a thread holds a task. */
  _Alignas(CACHE_LINE) omp_lock_t lock;
  int step_index;
  orr_launch_set ended, busy, hurried;
  const orr_run_status *status;

  /* What idle threads watch. */
  _Alignas(CACHE_LINE) atomic_uint news;
  shown_set open, urgent;
  atomic_bool finished;
  atomic_int transfer; /* the launch of the one that is open, or -1. The first thread tends it */
  bool transfer_has_started;
};

cpu_team *team_create(int threads) {
  const size_t share_bytes = sizeof(share) * ORR_MAX_LAUNCHES * (size_t)threads;
  cpu_team *team = aligned_alloc(CACHE_LINE, sizeof *team + share_bytes);
  if (!team) return NULL;
  memset(team, 0, sizeof *team + share_bytes);
  team->threads = threads;
  team->transfer = -1;
  team->shares = (share *)(team + 1);
  omp_init_lock(&team->lock);
  return team;
}

void team_destroy(cpu_team *team) {
  if (team) omp_destroy_lock(&team->lock);
  free(team);
}

static int first_of(orr_launch_set launches) {
  return (uint64_t)launches ? __builtin_ctzll((uint64_t)launches) : 64 + __builtin_ctzll((uint64_t)(launches >> 64));
}

/* A reader that gets halves of two different times also finds news, and looks again. */
static void show(shown_set *shown, orr_launch_set launches) {
  shown->low = (uint64_t)launches;
  shown->high = (uint64_t)(launches >> 64);
}

static orr_launch_set look_at(const shown_set *shown) {
  return (orr_launch_set)shown->high << 64 | shown->low;
}

static const orr_launch *launch_at(const cpu_team *team, int index) {
  return team->steps.plans[team->step_index]->launches + index;
}

static share *share_of(const cpu_team *team, int index, int thread) {
  return team->shares + (ptrdiff_t)index * team->threads + thread;
}

/* An array that the launch reads, and whose copies hold something; or NULL. */
static cpu_buffer *first_unmerged(const orr_launch *launch) {
  const orr_bound_op *first = launch->ops;
  const orr_array *const whole[] = {first->fft.values, first->fft.spectrum, first->transfer.sent,
                                    first->transfer.received};
  for (int k = 0; k < 4; k++)
    if (whole[k] && buffer_of(whole[k]->data)->unmerged) return buffer_of(whole[k]->data);
  for (const orr_bound_op *op = first; op < first + launch->op_count && op->op; op++)
    for (int k = 0; op->op->fields[k].name; k++)
      if ((op->op->fields[k].role == ORR_READS || op->op->fields[k].role == ORR_WRITES) &&
          buffer_of(op->arrays[k]->data)->unmerged)
        return buffer_of(op->arrays[k]->data);
  return NULL;
}

static void mark_additions(const orr_launch *launch) {
  for (const orr_bound_op *op = launch->ops; op < launch->ops + launch->op_count; op++)
    for (int k = 0; op->op->fields[k].name; k++)
      if (op->op->fields[k].role == ORR_ADDS) buffer_of(op->arrays[k]->data)->unmerged = true;
}

static bool is_being_merged(const cpu_team *team, const cpu_buffer *buffer) {
  for (orr_launch_set rest = team->busy; rest; rest &= rest - 1)
    if (team->stages[first_of(rest)].merging == buffer) return true;
  return false;
}

static bool has_fault(const cpu_team *team) {
  return team->status && __atomic_load_n(&team->status->fault.code, __ATOMIC_RELAXED);
}

/* The ranks of a divided system go on until all know of a fault. */
static bool is_halted(const cpu_team *team) {
  const bool *halted = team->steps.plans[team->step_index]->is_halted;
  return halted ? *halted : has_fault(team);
}

static void open_stage(cpu_team *team, int index, int tasks, cpu_buffer *merging) {
  const orr_launch *launch = launch_at(team, index);
  const bool urgent = merging || launch->shape == ORR_FFT_SHAPE || launch->ops->call.urgent;
  team->stages[index].merging = merging;
  atomic_store_explicit(&team->stages[index].unfinished, tasks, memory_order_relaxed);
  team->busy |= orr_launch_bit(index);
  team->hurried = urgent ? team->hurried | orr_launch_bit(index) : team->hurried & ~orr_launch_bit(index);
  for (int thread = 0; thread < team->threads; thread++) {
    const uint64_t first = (uint64_t)tasks * (uint64_t)thread / (uint64_t)team->threads;
    const uint64_t end = (uint64_t)tasks * (uint64_t)(thread + 1) / (uint64_t)team->threads;
    atomic_store_explicit(&share_of(team, index, thread)->tasks, first | end << 32, memory_order_release);
  }
}

/* Opens the launches of a loop again, if this one ends a loop that has to go on. */
static bool repeats_loop(cpu_team *team, int index) {
  const orr_call *call = &launch_at(team, index)->ops->call;
  int *rounds = &team->stages[index].rounds_done;
  if (call->loop.calls <= 0 || call->loop.calls > index + 1) return false;
  if (++*rounds == call->loop.rounds || *(const int32_t *)call->loop.until->data || is_halted(team)) *rounds = 0;
  for (int back = 0; *rounds && back < call->loop.calls; back++) team->ended &= ~orr_launch_bit(index - back);
  return *rounds;
}

/* Opens the next stage of a launch whose predecessors have ended, or ends it. */
static void advance_launch(cpu_team *team, int index) {
  const orr_launch *launch = launch_at(team, index);
  const bool is_fft = launch->shape == ORR_FFT_SHAPE;
  const int pass = team->stages[index].passes_done;
  const bool is_transfer = launch->shape == ORR_TRANSFER_SHAPE;
  if (launch->ops->op) team->status = ((const orr_launch_state *)launch->ops->arguments)->status;
  int tasks = 0;
  if (pass < (is_fft ? fft_pass_count(&launch->ops->fft) : 1) && !is_halted(team) &&
      (launch->ops->call.harmless || !has_fault(team)))
    tasks = is_transfer ? 1 : is_fft ? fft_task_count(&launch->ops->fft, pass) : launch_task_count(launch);
  if (!tasks) {
    team->ended |= orr_launch_bit(index);
    team->stages[index].passes_done = 0;
    return;
  }
  cpu_buffer *unmerged = team->threads > 1 ? first_unmerged(launch) : NULL;
  for (; unmerged && buffer_part_count(unmerged) == 1; unmerged = first_unmerged(launch))
    buffer_merge(unmerged); /* too small to be worth a stage */
  if (unmerged) {
    if (!is_being_merged(team, unmerged)) open_stage(team, index, buffer_part_count(unmerged), unmerged);
    return;
  }
  if (team->threads > 1 && launch->ops->op) mark_additions(launch);
  open_stage(team, index, is_transfer ? 0 : tasks, NULL);
  if (is_transfer) team->transfer = index;
}

/* A launch's time is the mean over the threads, so the launches and the waiting add up to the step. */
static void add_to_profile(const cpu_team *team, const orr_plan *plan) {
  for (int index = 0; index < plan->launch_count; index++) {
    double seconds = 0;
    for (int thread = 0; thread < team->threads; thread++) {
      seconds += share_of(team, index, thread)->seconds;
      share_of(team, index, thread)->seconds = 0;
    }
    profile_add(team->steps.profile, plan->launches + index, NAN, seconds / team->threads);
  }
  team->steps.profile->steps += !has_fault(team);
}

/* Opens all that can be opened, going on to the next step when one has ended. */
static void advance(cpu_team *team) {
  while (team->step_index < team->steps.count) {
    const orr_plan *plan = team->steps.plans[team->step_index];
    for (int index = 0; index < plan->launch_count; index++)
      if (!((team->ended | team->busy) & orr_launch_bit(index)) && !(plan->launches[index].after & ~team->ended)) {
        advance_launch(team, index);
        if (team->ended & orr_launch_bit(index) && repeats_loop(team, index))
          index -= plan->launches[index].ops->call.loop.calls;
      }
    if (team->busy) break;
    if (team->steps.profile) add_to_profile(team, plan);
    team->ended = 0;
    team->step_index = is_halted(team) ? team->steps.count : team->step_index + 1;
  }
  show(&team->urgent, team->hurried), show(&team->open, team->busy);
  team->finished = !team->busy;
  team->news++;
}

static void end_stage(cpu_team *team, int index) {
  omp_set_lock(&team->lock);
  stage *ended = team->stages + index;
  if (ended->merging)
    buffer_end_merge(ended->merging);
  else
    ended->passes_done++;
  team->busy &= ~orr_launch_bit(index);
  advance(team);
  omp_unset_lock(&team->lock);
}

/* Returns the seconds that it has taken, if profiled. */
static double tend_transfer(cpu_team *team, int thread) {
  const int index = thread == 0 ? team->transfer : -1;
  if (index < 0) return 0;
  const double began = team->steps.profile ? omp_get_wtime() : 0;
  const orr_transfer *transfer = &launch_at(team, index)->ops->transfer;
  if (!team->transfer_has_started) transfer->start(transfer->user);
  team->transfer_has_started = !transfer->has_ended(transfer->user);
  const double seconds = team->steps.profile ? omp_get_wtime() - began : 0;
  share_of(team, index, thread)->seconds += seconds;
  if (team->transfer_has_started) return seconds;
  team->transfer = -1;
  end_stage(team, index);
  return seconds;
}

/* A task from the front of the thread's own share. One that helps takes from the back of another's, and first of the
 * share before its own, since those tasks are the nearest in space. Returns -1 if none is left. */
static int claim_task(const cpu_team *team, int index, int thread, bool helps) {
  for (int back = helps; back < (helps ? team->threads : 1); back++) {
    _Atomic uint64_t *tasks = &share_of(team, index, (thread + team->threads - back) % team->threads)->tasks;
    uint64_t seen = atomic_load_explicit(tasks, memory_order_relaxed);
    while ((uint32_t)seen < seen >> 32)
      if (atomic_compare_exchange_weak(tasks, &seen, helps ? seen - (UINT64_C(1) << 32) : seen + 1))
        return helps ? (int)(seen >> 32) - 1 : (int)(uint32_t)seen;
  }
  return -1;
}

/* Runs tasks of one stage until none is left or there is news. The stage cannot end before they are counted. */
static void work_on(cpu_team *team, int index, int thread, bool helps, unsigned news) {
  int task = claim_task(team, index, thread, helps);
  if (task < 0) return;
  double began = team->steps.profile ? omp_get_wtime() : 0;
  const orr_launch *launch = launch_at(team, index);
  stage *current = team->stages + index;
  cpu_buffer *merging = current->merging;
  const bool runs_ops = !merging && launch->shape != ORR_FFT_SHAPE;
  _Alignas(CACHE_LINE) char arguments[runs_ops ? launch_argument_bytes(launch) : 1];
  if (runs_ops) launch_bind(launch, team->steps.first_step + team->step_index, thread, arguments);
  int done = 0;
  for (; task >= 0; task = team->news == news ? claim_task(team, index, thread, helps) : -1, done++) {
    if (runs_ops)
      launch_run_task(launch, arguments, task);
    else if (merging)
      buffer_merge_part(merging, task);
    else
      fft_run_task(team->steps.ffts, &launch->ops->fft, current->passes_done, task);
    began += tend_transfer(team, thread);
  }
  if (team->steps.profile) share_of(team, index, thread)->seconds += omp_get_wtime() - began;
  if (atomic_fetch_sub(&current->unfinished, done) == done) end_stage(team, index);
}

static void visit_stages(cpu_team *team, int thread, bool helps, unsigned news) {
  const orr_launch_set urgent = look_at(&team->urgent);
  for (orr_launch_set rest = look_at(&team->open); rest && team->news == news;) {
    const int index = first_of(rest & urgent ? rest & urgent : rest);
    work_on(team, index, thread, helps, news);
    rest &= ~orr_launch_bit(index);
  }
}

static void work(cpu_team *team, int thread) {
  for (unsigned news = team->news; !team->finished; news = team->news) {
    tend_transfer(team, thread);
    visit_stages(team, thread, false, news);
    visit_stages(team, thread, true, news);
    for (int spins = 0; team->news == news; spins += spins < SPINS_BEFORE_YIELD) {
      if (spins < SPINS_BEFORE_YIELD)
        processor_pause();
      else
        sched_yield();
      tend_transfer(team, thread);
    }
  }
}

void team_run(cpu_team *team, const cpu_steps *steps) {
  const double began = steps->profile ? omp_get_wtime() : 0;
  team->steps = *steps;
  team->step_index = 0;
  team->status = NULL;
  advance(team);
#pragma omp parallel num_threads(team->threads)
  {
    const unsigned mode = float_mode();
    set_float_mode(mode | FLUSH_TO_ZERO);
    work(team, omp_get_thread_num());
    set_float_mode(mode);
  }
  if (steps->profile) steps->profile->seconds += omp_get_wtime() - began;
}
