/* kernel.c: compiles CUDA programs into shared objects with the host's C++ compiler, and loads them. */
#include "kernel.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "nvidia/compiler.h"
#include "nvidia/jobs.h"
#include "nvidia/libraries.h"

/* The C++ library's headers would double the time. A misaligned access traps, as it does on a GPU. */
#define COMMAND                                                                                                      \
  "c++", "-std=c++17", "-O1", "-g1", "-w", "-pipe", "-shared", "-fPIC", "-nostdinc++", "-fno-exceptions", "-fwrapv", \
      "-fno-strict-aliasing", "-fno-math-errno", "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error",       \
      "-Wl,--no-undefined", "-xc++"

extern const orr_source orr_embedded_prelude[]; /* block.h and prelude.hpp */

/* The compiler's messages go to standard error. */
static bool run_compiler(const char *source_path, const char *output_path) {
  const char *const command[] = {COMMAND, source_path, "-o", output_path, NULL};
  pid_t child;
  int status = -1;
  if (posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environ)) return false;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

static void build_library(const gpu_kernel *kernel, blob source, char *error) {
  char draft[PATH_MAX + 8];
  snprintf(draft, sizeof draft, "%s.XXXXXX", kernel->library_path);
  const int file = write_file(kernel->source_path, source) ? mkostemp(draft, O_CLOEXEC) : -1;
  if (file < 0) {
    snprintf(error, JOB_ERROR_BYTES, "cannot write %.1000s: %m", kernel->source_path);
    return;
  }
  close(file);
  blob library = {0};
  if (!run_compiler(kernel->source_path, draft))
    snprintf(error, JOB_ERROR_BYTES, "c++ did not compile the kernel %s, in %.1000s", kernel->name,
             kernel->source_path);
  else if (!read_file(draft, &library) || !cache_store(kernel->library_path, library))
    snprintf(error, JOB_ERROR_BYTES, "cannot write %.1000s: %m", kernel->library_path);
  free(library.data);
  unlink(draft);
}

static void build_one(void *data, int index, char error[JOB_ERROR_BYTES]) {
  const gpu_program *program = (const gpu_program *)data + index;
  gpu_kernel *kernel = program->kernel;
  char *source;
  if (asprintf(&source, "%s%s%s\nTEST_ENTRY(%s)\n", orr_embedded_prelude[0].text, orr_embedded_prelude[1].text,
               program->source, program->name) < 0) {
    snprintf(error, JOB_ERROR_BYTES, "out of memory for the source of %s", program->name);
    return;
  }
  const char *const inputs[] = {source, COMMAND, NULL};
  blob cached = {0};
  if (!cache_path(kernel->source_path, inputs, ".cu") || !cache_path(kernel->library_path, inputs, ".so"))
    snprintf(error, JOB_ERROR_BYTES, "the test GPU needs a folder for its kernels: set ORRERY_CACHE");
  else if (!cache_load(kernel->library_path, &cached))
    build_library(kernel, (blob){source, strlen(source)}, error);
  free(cached.data);
  free(source);
}

static orr_status check_with_nvrtc(orr_context *context, const gpu_program *programs, int count) {
  const char *list = getenv("ORRERY_TEST_NVRTC");
  if (!list || !*list) return ORR_OK;
  cubin_compiler compiler = {.strict = true};
  ORR_TRY(open_compiler(context, NEWEST_CUDA, &compiler));
  for (const char *next = list; *next;) {
    char *end = NULL;
    if (!strncmp(next, "sm_", 3)) compiler.architecture = (int)strtol(next + 3, &end, 10);
    if (!end || (*end && *end != ','))
      return orr->reject(context, NULL, "ORRERY_TEST_NVRTC is \"%s\", and should look like sm_75,sm_90", list);
    next = *end ? end + 1 : end;

    blob *cubins = orr->allocate(context, (size_t)count, sizeof *cubins);
    const orr_status status = compile_cubins(&compiler, programs, count, cubins);
    for (int i = 0; i < count; i++) free(cubins[i].data);
    orr->release(context, cubins);
    ORR_TRY(status);
  }
  return ORR_OK;
}

orr_status build_kernels(orr_context *context, gpu_program *programs, int count, gpu_kernel **list) {
  ORR_TRY(check_with_nvrtc(context, programs, count));
  for (int i = 0; i < count; i++) {
    gpu_kernel *kernel = orr->allocate(context, 1, sizeof *kernel);
    snprintf(kernel->name, sizeof kernel->name, "%s", programs[i].name);
    kernel->next = *list;
    programs[i].kernel = *list = kernel;
  }
  ORR_TRY(run_jobs(context, build_one, programs, count));
  for (int i = 0; i < count; i++) {
    gpu_kernel *kernel = programs[i].kernel;
    kernel->library = dlopen(kernel->library_path, RTLD_NOW);
    if (kernel->library) kernel->program = dlsym(kernel->library, "test_entry");
    if (!kernel->program) return orr->fail(context, "cannot load the kernel %s: %s", kernel->name, dlerror());
  }
  return ORR_OK;
}

void unload_kernels(orr_context *context, gpu_kernel *list) {
  while (list) {
    gpu_kernel *kernel = list;
    list = kernel->next;
    if (kernel->library) dlclose(kernel->library);
    orr->release(context, kernel);
  }
}
