/* assemble_run.c: the sections `run` and `checkpoint`. */
#include "config/fill.h"
#include "config/units.h"
#include "run/assemble.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <xxhash.h>

#define BELOW_2_TO_53 "9007199254740991"

static const orr_parameter run_keys[] = {
    {"steps", ORR_INTEGER, offsetof(run_settings, steps), .optional = true, .at_least = "0", .at_most = BELOW_2_TO_53},
    {"duration", ORR_INTERVAL, offsetof(run_settings, duration), .optional = true, .at_least = "0 steps"},
    {"first_step", ORR_INTEGER, offsetof(run_settings, first_step), .optional = true, .at_least = "0",
     .at_most = "1000000000000000"},
    {"seed", ORR_INTEGER, offsetof(run_settings, seed), .optional = true, .at_least = "0", .at_most = BELOW_2_TO_53},
    {"velocities", ORR_NUMBER, offsetof(run_settings, velocities), .unit = "K", .optional = true, .at_least = "0 K"},
    {"replicas", ORR_INTEGER, offsetof(run_settings, replicas), .optional = true, .at_least = "1", .at_most = "900"},
    {"minimize", ORR_BOOLEAN, offsetof(run_settings, minimize), .fallback = "false"},
    {"fuse", ORR_BOOLEAN, offsetof(run_settings, fuse), .fallback = "true"},
    {0}};

static orr_status find_seed(job *self) {
  uint64_t bits = 0;
  if (getrandom(&bits, sizeof bits, 0) != sizeof bits)
    return workspace_fail(&self->work, ORR_FAILED, "cannot draw a seed (%s); set run.seed", strerror(errno));
  self->run.seed = (int64_t)(bits >> 11);
  const run_folder *folder = &self->folder;
  const node *earlier = folder->path && !folder->overwrite ? folder_peek(&self->work, folder->path) : NULL;
  const char *earlier_seed = node_text(node_get(earlier, "settings"), "run.seed");
  if (earlier_seed) self->run.seed = strtoll(earlier_seed, NULL, 10);
  return ORR_OK;
}

static orr_status draw_seed(job *self, node *section) {
  if (orr_leads(self->options.network)) find_seed(self);
  ORR_TRY(follow_verdict(self->options.network, &self->work));
  follow_leader(self->options.network, &self->run.seed, sizeof self->run.seed);
  /* What `check` prints may start many runs, which must not share their noise. */
  if (self->options.purpose == JOB_CHECK) return ORR_OK;
  const char *text = workspace_format(&self->work, "%" PRId64, self->run.seed);
  node_add_text(&self->work, section, "seed", text);
  return ORR_OK;
}

/* A stage, or a run from another's last coordinates, counts its steps anew. With the plain seed it would meet the same
 * noise again. */
static double seed_of_noise(const job *self) {
  const orr_system *system = job_system(self);
  const size_t bytes = system->position ? (size_t)system->atom_count * sizeof *system->position : 0;
  const char *stream = self->options.stream ?: "";
  return (double)(XXH64(system->position, bytes, XXH64(stream, strlen(stream), (uint64_t)self->run.seed)) >> 11);
}

static orr_status check_length(job *self, const node *section) {
  workspace *work = &self->work;
  const node *steps = node_get(section, "steps"), *duration = node_get(section, "duration");
  const job_purpose purpose = self->options.purpose;
  if (steps && duration) return node_reject(work, duration, "give either steps or duration, not both");
  if (duration) self->run.steps = self->run.duration;
  if (purpose == JOB_RUN && !steps && !duration && !self->run.minimize && !node_get(self->document, "protocol"))
    return node_reject(work, section, "there is nothing to run: give run.duration, run.steps or run.minimize");
  if ((purpose == JOB_RUN || purpose == JOB_CHECK) && self->run.steps > 0 && isnan(self->timestep))
    return node_reject(work, steps ? steps : duration, "dynamics needs the section 'integrator'");
  return ORR_OK;
}

static orr_status check_protocol(job *self, const node *section) {
  const node *protocol = node_get(self->document, "protocol"), *replicas = node_get(section, "replicas");
  if (protocol && self->run.replicas > 1)
    return node_reject(&self->work, replicas, "a protocol makes its own replicas; take out one of the two");
  if (self->options.purpose == JOB_SCRIPT && job_has_protocol(self))
    return node_reject(&self->work, protocol ? protocol : replicas,
                       "a script cannot load this; run the file with `orrery run`, or use sim:clone and orrery.run");
  return protocol && isnan(self->timestep) ? node_reject(&self->work, protocol, "it needs the section 'integrator'")
                                           : ORR_OK;
}

orr_status assemble_run(job *self, node *section) {
  workspace *work = &self->work;
  ORR_TRY(node_expect(work, section, NODE_MAPPING));
  ORR_TRY(check_keys(work, section, parameter_names(work, NULL, run_keys)));
  ORR_TRY(fill_struct(work, run_keys, section, self->timestep, &self->run));
  ORR_TRY(check_protocol(self, section));
  ORR_TRY(check_length(self, section));
  if (!node_get(section, "seed")) ORR_TRY(draw_seed(self, section));

  orr_context *core = sim_context(self->sim);
  orr_publish(core, "seed", seed_of_noise(self));
  orr_publish(core, "first_step", (double)self->run.first_step);
  if (self->options.shares_start) orr_publish(core, "shared_velocities", 1);
  if (!isnan(self->run.velocities)) sim_host.publish(core, "initial_temperature", &self->run.velocities, 1);
  if (!isnan(self->timestep) && self->options.purpose != JOB_ENERGY)
    sim_host.publish(core, "timestep", &self->timestep, 1);
  return ORR_OK;
}

orr_status assemble_checkpoint(job *self, node *section) {
  static const orr_parameter steps_row = {.type = ORR_INTERVAL, .may_be_none = true};
  workspace *work = &self->work;
  if (!section) section = node_add_empty(work, self->document, "checkpoint", NODE_MAPPING);
  ORR_TRY(node_expect(work, section, NODE_MAPPING));
  ORR_TRY(check_keys(work, section, "every"));
  node *every = node_get(section, "every") ?: node_add_text(work, section, "every", "15 min");
  ORR_TRY(node_expect(work, every, NODE_SCALAR));
  const double seconds = units_wall_seconds(every->text);
  if (seconds <= 0) return node_reject(work, every, "it must be above 0, not %s", every->text);
  self->run.checkpoint_seconds = isnan(seconds) ? INFINITY : seconds;
  return isnan(seconds) ? fill_value(work, &steps_row, every, self->timestep, &self->run.checkpoint_steps) : ORR_OK;
}
