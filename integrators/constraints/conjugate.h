/* conjugate.h: nets too large for a group. Each round measures the true errors, and cancels most of them by conjugate
 * gradients on the linearized constraints. A team solves a batch: a GPU's block, or one CPU thread. */
#include "common.h"
#include <orrery/kernel/domains.h>
#include <orrery/kernel/warp.h>

enum { MAX_ROUNDS = 60, MAX_DESCENTS = 2000 };

/* Of each length, relative to it; and of the rate at which it changes, relative to the batch's fastest link. */
#define LENGTH_TOLERANCE ORR_R(ORR_DOUBLE ? 1e-11 : 1e-6)
#define RATE_TOLERANCE ORR_R(ORR_DOUBLE ? 1e-10 : 1e-5)
/* The share of the squared error that a round leaves. The bonds' turning brings about as much back after a move. */
#define LEFT_OF_MOVE ORR_R(1e-3)
#define LEFT_OF_RATE ORR_R(1e-6)

typedef struct {
  orr_vec direction; /* of its impulse */
  orr_vec moved;     /* the bond before any correction */
  orr_real free_error, inverse_size;
  orr_real stiffness; /* the inverse of the matrix's diagonal */
  orr_real multiplier, residual, search, response;
} link_work;

typedef struct {
  orr_vec correction, response;
  orr_real inverse_mass;
} atom_work;

#define NET_FIELDS(X)                     \
  ORR_DOMAIN_FIELDS(X)                    \
  X(READS, orr_box, box)                  \
  X(READS, orr_site, position)            \
  X(READS, net_batch, net_batches)        \
  X(READS, net_link, net_links)           \
  X(READS, orr_real, net_squared_lengths) \
  X(READS, net_atom, net_atoms)           \
  X(READS, orr_real, net_inverse_masses)  \
  X(READS, int32_t, net_ends)             \
  X(WRITES, orr_real, net_scratch)        \
  X(WRITES, orr_pending, pending)         \
  X(ADDS, orr_sum, virial)                \
  X(VALUE, orr_real, timestep)            \
  X(CONSTANT, int32_t, mode)              \
  X(CONSTANT, int32_t, in_shared_memory)  \
  X(CONSTANT, int32_t, adds_virial)
ORR_ARGUMENTS(solve_nets, NET_FIELDS)

typedef struct {
  const solve_nets_args *args;
  net_batch batch;
  const net_link *links;
  const net_atom *atoms;
  link_work *link;
  atom_work *atom;
  int folds; /* so far */
} team;

#if ORR_GPU
#define SHARE(k, count) ORR_ROLLED (int k = (int)threadIdx.x; k < (count); k += (int)blockDim.x)

ORR_FUNCTION void meet(void) {
  __syncthreads();
}

/* The sum or the largest of the team's values, none of them negative. The team meets. */
ORR_FUNCTION orr_real fold(team *all, orr_real value, bool largest) {
  orr_real *by_warp = (orr_real *)orr_shared_memory() + 32 * (all->folds++ & 1);
  value = largest ? orr_warp_max(value) : orr_warp_sum(value);
  if (orr_lane() == 0) by_warp[threadIdx.x / 32] = value;
  meet();
  value = orr_lane() < (int)(blockDim.x / 32) ? by_warp[orr_lane()] : 0;
  return largest ? orr_warp_max(value) : orr_warp_sum(value);
}
#else
#define SHARE(k, count) for (int k = 0; (k) < (count); (k)++)

ORR_FUNCTION void meet(void) {}

ORR_FUNCTION orr_real fold(team *all, orr_real value, bool largest) {
  (void)all, (void)largest;
  return value;
}
#endif

ORR_FUNCTION int atom_at(const team *all, int place) {
  return ORR_ATOM_OF(all->args, all->atoms[place].id);
}

/* Returns the largest error that may remain. */
ORR_FUNCTION orr_real load_batch(team *all) {
  const solve_nets_args *args = all->args;
  SHARE(k, all->batch.atom_count) {
    all->atom[k].correction = orr_vector(0, 0, 0);
    all->atom[k].inverse_mass = args->net_inverse_masses[all->batch.first_atom + k];
  }
  orr_real fastest = 0;
  SHARE(k, all->batch.link_count) {
    const int first = atom_at(all, all->links[k].first), second = atom_at(all, all->links[k].second);
    const orr_real squared = args->net_squared_lengths[all->batch.first_link + k];
    const orr_vec bond = orr_separation(args->box->tick, args->position[second], args->position[first]);
    link_work *link = &all->link[k];
    link->direction = link->moved = bond;
    link->multiplier = 0;
    if (args->mode == SOLVE_VELOCITY) {
      const orr_vec rate = orr_minus(args->pending[second].velocity, args->pending[first].velocity);
      link->free_error = orr_dot(bond, rate);
      link->inverse_size = orr_rsqrt(squared);
      fastest = orr_max(fastest, orr_dot(rate, rate));
    } else {
      const orr_vec change = orr_minus(args->pending[second].displacement, args->pending[first].displacement);
      link->moved = orr_plus(bond, change);
      link->free_error = excess(bond, change, squared);
      link->inverse_size = 1 / squared;
    }
    if (args->mode == SOLVE_PROJECTION && !is_plausible(bond, squared))
      orr_raise(args->launch, FAULT_MISSHAPEN, -1, all->batch.first_link + k);
  }
  fastest = fold(all, fastest, true);
  return args->mode == SOLVE_VELOCITY ? RATE_TOLERANCE * orr_sqrt(fastest) : LENGTH_TOLERANCE;
}

/* NaN counts as the worst. */
ORR_FUNCTION orr_real relative_error(const link_work *link) {
  const orr_real error = orr_abs(link->residual) * link->inverse_size;
  return error < ORR_R(1e30) ? error : ORR_R(1e30);
}

/* Finds the errors that the corrections leave, and the first direction of search. Returns the worst error. */
ORR_FUNCTION orr_real measure(team *all) {
  const int mode = all->args->mode;
  orr_real worst = 0;
  SHARE(k, all->batch.link_count) {
    link_work *link = &all->link[k];
    const atom_work *first = &all->atom[all->links[k].first], *second = &all->atom[all->links[k].second];
    const orr_vec change = orr_minus(second->correction, first->correction);
    const orr_vec mean = mode == SOLVE_VELOCITY ? link->moved : orr_plus_times(link->moved, ORR_R(0.5), change);
    if (mode == SOLVE_PROJECTION) link->direction = orr_plus(link->moved, change);
    link->stiffness = 1 / ((first->inverse_mass + second->inverse_mass) * orr_dot(link->direction, link->direction));
    link->residual = -(link->free_error + orr_dot(mean, change));
    link->search = link->stiffness * link->residual;
    worst = orr_max(worst, relative_error(link));
  }
  return fold(all, worst, true);
}

/* How atoms and links answer the impulses `search`. Returns search . response. */
ORR_FUNCTION orr_real respond(team *all) {
  SHARE(k, all->batch.atom_count) {
    orr_vec impulse = orr_vector(0, 0, 0);
    for (int n = all->atoms[k].begin, last = all->atoms[k].end; n < last; n++) {
      const int end = all->args->net_ends[n];
      const link_work *link = &all->link[end >> 1];
      impulse = orr_plus_times(impulse, end & 1 ? link->search : -link->search, link->direction);
    }
    all->atom[k].response = orr_times(all->atom[k].inverse_mass, impulse);
  }
  meet();
  orr_real curvature = 0;
  SHARE(k, all->batch.link_count) {
    link_work *link = &all->link[k];
    const orr_vec change = orr_minus(all->atom[all->links[k].second].response, all->atom[all->links[k].first].response);
    link->response = orr_dot(link->direction, change);
    curvature += link->search * link->response;
  }
  return fold(all, curvature, false);
}

/* Conjugate gradients, until the squared error has fallen to the share `left`. */
ORR_FUNCTION void descend(team *all, orr_real left) {
  orr_real error = 0;
  SHARE(k, all->batch.link_count) {
    error += all->link[k].search * all->link[k].residual;
  }
  error = fold(all, error, false);
  const orr_real goal = left * error;
  ORR_ROLLED (int descent = 0; descent < MAX_DESCENTS; descent++) {
    const orr_real stride = error / respond(all), error_before = error;
    SHARE(k, all->batch.atom_count) {
      all->atom[k].correction = orr_plus_times(all->atom[k].correction, stride, all->atom[k].response);
    }
    error = 0;
    SHARE(k, all->batch.link_count) {
      link_work *link = &all->link[k];
      link->multiplier += stride * link->search;
      link->residual -= stride * link->response;
      error += link->stiffness * link->residual * link->residual;
    }
    error = fold(all, error, false);
    if (!(error > goal)) return;
    const orr_real kept = error / error_before;
    SHARE(k, all->batch.link_count) {
      all->link[k].search = all->link[k].stiffness * all->link[k].residual + kept * all->link[k].search;
    }
    meet();
  }
}

ORR_FUNCTION void store_batch(const team *all) {
  const solve_nets_args *args = all->args;
  const orr_real rate = 1 / args->timestep;
  SHARE(k, all->batch.atom_count) {
    orr_pending *atom = &args->pending[atom_at(all, k)];
    const orr_vec correction = all->atom[k].correction;
    if (args->mode != SOLVE_VELOCITY) atom->displacement = orr_plus(atom->displacement, correction);
    if (args->mode != SOLVE_PROJECTION)
      atom->velocity = orr_plus_times(atom->velocity, args->mode == SOLVE_MOVE ? rate : 1, correction);
  }
  if (!args->adds_virial) return;
  orr_tensor virial = orr_zero_tensor();
  SHARE(k, all->batch.link_count) {
    const link_work *link = &all->link[k];
    orr_add_outer(&virial, link->direction, orr_times(link->multiplier * rate * rate, link->direction));
  }
  orr_add_tensor(args->virial, virial);
}

ORR_FUNCTION void solve_batch(const solve_nets_args *args, int index) {
  const net_batch batch = args->net_batches[index];
  orr_real *scratch =
      args->net_scratch + (int64_t)LINK_WORDS * batch.first_link + (int64_t)ATOM_WORDS * batch.first_atom;
#if ORR_GPU
  if (args->in_shared_memory) scratch = (orr_real *)orr_shared_memory() + FOLD_WORDS;
#endif
  team all = {args,
              batch,
              args->net_links + batch.first_link,
              args->net_atoms + batch.first_atom,
              (link_work *)scratch,
              (atom_work *)(scratch + (int64_t)LINK_WORDS * batch.link_count),
              0};
  const orr_real tolerance = load_batch(&all);
  ORR_ROLLED (int round = 0;; round++) {
    const orr_real worst = measure(&all);
    if (worst <= tolerance) break;
    /* Stopping a move that runs away at once keeps the blame near its cause. */
    if (round == MAX_ROUNDS || (round > 0 && args->mode == SOLVE_MOVE && worst > 1)) {
      SHARE(k, batch.link_count) {
        if (relative_error(&all.link[k]) == worst) orr_raise(args->launch, FAULT_UNSOLVED, -1, batch.first_link + k);
      }
      return;
    }
    descend(&all, args->mode == SOLVE_VELOCITY ? LEFT_OF_RATE : LEFT_OF_MOVE);
  }
  store_batch(&all);
}

ORR_KERNEL_OP_ON(solve_nets, solve_nets, NET_FIELDS) {
#if ORR_GPU
  solve_batch(args, (int)blockIdx.x);
#else
  for (int index = begin; index < end; index++) solve_batch(args, index);
#endif
}

/* Opens the pass, which solve_nets cannot do. */
ORR_ATOM_OP(stand_still, ORR_NO_FIELDS) {
  atom->displacement = orr_vector(0, 0, 0);
}
