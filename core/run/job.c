/* job.c: a job's life, the services that it gives the engine, and its choice of device. */
#include "run/job.h"

#include "config/paths.h"
#include "config/spelling.h"
#include "network/ranks.h"
#include "run/assemble.h"
#include "run/quotas.h"

#include <inttypes.h>
#include <math.h>
#include <orrery/cell.h>
#include <orrery/device.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const orr_entry *find_plugin(void *user, const char *name) {
  job *self = user;
  const plugin_file *file = registry_find(&self->plugins, name);
  if (file && !file->entry) journal_say(&self->talk, "the plugin %s did not load: %s", name, file->fault);
  return file ? file->entry : NULL;
}

static void locate(void *user, const void *origin, const char *key, char *place, size_t size) {
  job *self = user;
  const node *section = origin ? origin : self->document, *value = node_get(section, key);
  if (!value && *key && section->parent == node_get(self->document, "system")) value = node_get(section->parent, key);
  if (!value && *key) value = node_find(&self->work, self->document, key);
  snprintf(place, size, "%s", node_place(&self->work, value ? value : section));
}

static void note(void *user, const char *line) {
  journal_say(&((job *)user)->talk, "%s", line);
}

static void output_path(void *user, const char *name, char *path, size_t size) {
  job *self = user;
  workspace scratch = {0}; /* a snapshot asks at every interval */
  snprintf(path, size, "%s", path_join(&scratch, self->folder.path ? self->folder.path : ".", name));
  workspace_free(&scratch);
}

static FILE *open_output(void *user, const char *name) {
  return streams_open(&((job *)user)->streams, name);
}

static void depend_on(void *user, const char *path) {
  job *self = user;
  node_add_text(&self->work, self->inputs, NULL, path);
}

job *job_create(const job_options *options) {
  workspace work = {0};
  job *self = workspace_allocate(&work, sizeof *self);
  *self = (job){.work = work, .users = 2, .options = *options, .maker = self, .timestep = NAN};
  if (options->purpose == JOB_SCRIPT) self->options.network = NULL;
  const orr_network *network = self->options.network;
  self->talk.is_quiet = options->is_quiet || !orr_leads(network);
  self->options.device = workspace_format(&self->work, "%s", options->device);
  if (options->output) self->options.output = workspace_format(&self->work, "%s", options->output);
  if (options->stream) self->options.stream = workspace_format(&self->work, "%s", options->stream);
  self->folder = folder_make(&self->work, self->options.output, options->overwrite, network);
  self->streams = (stream_set){&self->work, self->options.output, .discards = !orr_leads(network)};
  self->checkpoint_step = -1;
  self->inputs = node_new(&self->work, NODE_LIST, &tree_defaults, 0);
  self->sim = sim_create(&(sim_services){self, find_plugin, locate, note, output_path, open_output, depend_on,
                                         &self->work, coordinate_format});
  return self;
}

static void stop_using(job *self) {
  workspace work = self->work; /* it holds the job itself */
  if (--self->users == 0) workspace_free(&work);
}

void job_destroy(job *self) {
  if (!self) return;
  sim_destroy(self->sim);
  streams_close(&self->streams);
  checkpoint_clear(&self->saved);
  journal_close(&self->talk);
  folder_unlock(&self->folder);
  stop_using(self->maker);
  stop_using(self);
}

orr_status job_check(job *self, orr_status status) {
  const char *error = sim_error(self->sim);
  if (status == ORR_OK && !*error) return ORR_OK;
  return workspace_fail(&self->work, status == ORR_OK ? ORR_FAILED : status, "%s",
                        *error ? error : "a plugin failed without saying why");
}

const orr_system *job_system(const job *self) {
  return sim_host.system(sim_context(self->sim));
}

int64_t job_last_step(const job *self) {
  return self->run.first_step + self->run.steps;
}

const job_output *job_find_output(const job *self, const char *file) {
  const job_output *output = file ? self->outputs : NULL;
  while (output && !(output->file && strcmp(output->file, file) == 0)) output = output->next;
  return output;
}

bool job_calls_output(const job *self, const job_output *output) {
  return orr_leads(self->options.network) || sim_output_wants(output->context) & ORR_ON_EVERY_RANK;
}

bool job_has_protocol(const job *self) {
  return node_get(self->document, "protocol") || self->run.replicas > 1;
}

bool job_part_from_ranks(job *self) {
  const orr_network *network = self->options.network;
  if (!network || !self->options.why_whole) return true;
  journal_say(&self->talk, "ranks: %s, so rank 0 runs it alone", self->options.why_whole);
  self->options.network = self->folder.network = NULL;
  return orr_leads(network);
}

static const plugin_file *best_device(const registry *plugins) {
  const plugin_file *best = NULL;
  int best_rank = -1;
  EACH_PLUGIN(file, plugins) {
    const orr_device *device = plugin_is(file, ORR_DEVICE) ? file->entry->plugin->interface : NULL;
    if (device && device->rank > best_rank && (!device->present || device->present())) {
      best = file;
      best_rank = device->rank;
    }
  }
  return best;
}

static const plugin_file *chosen_device(const job *self) {
  const char *name = self->options.device;
  const plugin_file *file =
      strcmp(name, "auto") == 0 ? best_device(&self->plugins) : registry_find(&self->plugins, name);
  const orr_device *device = file && plugin_is(file, ORR_DEVICE) ? file->entry->plugin->interface : NULL;
  if (device && device->choose && ranks_network()) device->choose(ranks_network()->local_rank);
  return file;
}

void publish_memory(job *self) {
  const plugin_file *file = self->options.purpose == JOB_CHECK ? NULL : chosen_device(self);
  if (!file || !plugin_is(file, ORR_DEVICE)) return;
  const orr_device *device = file->entry->plugin->interface;
  orr_context *core = sim_context(self->sim);
  const double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  const int sharers = ranks_network() ? ranks_network()->local_size : 1;
  orr_publish(core, "host_memory", bytes_within_quota(physical, QUOTA_MEMBERSHIPS, QUOTA_MOUNT) / sharers);
  if (device->memory) orr_publish(core, "device_memory", (double)device->memory());
  orr_publish(core, "is_double", self->options.is_double);
}

static orr_status add_device(job *self) {
  workspace *work = &self->work;
  const char *name = self->options.device, *failures = registry_failures(work, &self->plugins);
  const bool is_auto = strcmp(name, "auto") == 0;
  const plugin_file *file = chosen_device(self);
  if (is_auto && !file) return workspace_fail(work, ORR_FAILED, "no device is present%s", failures);
  /* One of those might have been a better device. */
  if (is_auto && *failures) journal_say(&self->talk, "chose the device %s%s", file->name, failures);
  if (file && !file->entry) return workspace_fail(work, ORR_FAILED, "the device did not load: %s", file->fault);
  if (!file || !plugin_is(file, ORR_DEVICE))
    return workspace_fail(work, ORR_BAD_INPUT, "there is no device '%s'; %s", name,
                          spelling_advice(work, name, registry_names(work, &self->plugins, ORR_DEVICE)));
  sim_add(self->sim, file->entry, NULL);
  return ORR_OK;
}

static void describe_system(job *self) {
  const orr_system *system = job_system(self);
  if (!system->periodic) {
    journal_say(&self->talk, "system: %d atoms, no box", system->atom_count);
    return;
  }
  double edges[3];
  for (int k = 0; k < 3; k++) edges[k] = orr_cell_length(system->box, k);
  const bool is_skewed = orr_cell_is_skewed(system->box);
  journal_say(&self->talk, "system: %d atoms in a %sbox of %.3f x %.3f x %.3f nm", system->atom_count,
              is_skewed ? "triclinic " : "", edges[0], edges[1], edges[2]);
}

orr_status job_setup(job *self) {
  ORR_TRY(add_device(self));
  describe_system(self);
  const orr_network *network = self->options.network;
  const bool is_profiled = self->options.is_profiled && orr_leads(network);
  const sim_options options = {
      self->options.is_double, self->options.threads, self->run.fuse,        is_profiled,
      self->run.first_step,    self->options.state,   self->options.resumes, self->options.forgotten_kinds};
  ORR_TRY(job_check(self, sim_setup(self->sim, &options)));
  self->step = sim_host.step(sim_context(self->sim));
  journal_say(&self->talk, "device: %s; %s precision", sim_host.target(sim_context(self->sim))->description,
              options.is_double ? "double" : "mixed");
  if (network) journal_say(&self->talk, "ranks: %d, which divide the system", network->size);
  return ORR_OK;
}
