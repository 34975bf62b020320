/* compiler.c: turning programs into machine code for a GPU, with NVRTC and the cache. */
#include "compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jobs.h"
#include "libraries.h"

#define PRELUDE                                                                                       \
  "#define ORR_DYNAMIC_SHARED(name) extern __shared__ __align__(16) char name[]\n"                    \
  "#define M_PI ORR_PI\n#define M_E 2.71828182845904523536\n#define M_SQRT2 1.41421356237309504880\n" \
  "#define M_2_SQRTPI 1.12837916709551257390\n"
#define OPTIONS \
  "--std=c++17", "-default-device", "--ftz=true", "--prec-div=false", "--prec-sqrt=false", "--generate-line-info"

typedef struct {
  const cubin_compiler *compiler;
  const gpu_program *programs;
  blob *cubins;
  char architecture[48]; /* as an option */
  char identity[48];     /* all else about the compiler that decides a result */
} batch;

orr_status open_compiler(orr_context *context, int newest, cubin_compiler *compiler) {
  compiler->context = context;
  ORR_TRY(load_nvrtc(context, newest, &compiler->nvrtc));
  compiler->nvrtc.nvrtcVersion(&compiler->major, &compiler->minor);
  if (1000 * compiler->major + 10 * compiler->minor >= OLDEST_RELEASE) return ORR_OK;
  return orr->reject(context, NULL,
                     "the GPU needs NVRTC 12.4 or later, and this is %d.%d. Install a newer CUDA toolkit or the PyPI "
                     "package nvidia-cuda-nvrtc-cu12, or use --device cpu",
                     compiler->major, compiler->minor);
}

/* Leaves the log in `error` if the program failed, or drew a warning from a strict compiler. */
static void judge(const cubin_compiler *compiler, nv_program *program, nv_result result, const char *name,
                  char *error) {
  size_t bytes = 0;
  compiler->nvrtc.nvrtcGetProgramLogSize(program, &bytes);
  char *log = calloc(bytes + 1, 1);
  if (log) compiler->nvrtc.nvrtcGetProgramLog(program, log);
  if (result || (compiler->strict && bytes > 1))
    snprintf(error, JOB_ERROR_BYTES, "NVRTC %d.%d, compiling %s for sm_%d: %s\n%s", compiler->major, compiler->minor,
             name, compiler->architecture, result ? compiler->nvrtc.nvrtcGetErrorString(result) : "warnings",
             log ? log : "");
  free(log);
}

static void run_nvrtc(const batch *work, const char *name, const char *source, blob *cubin, char *error) {
  const nv_nvrtc *nvrtc = &work->compiler->nvrtc;
  const char *const options[] = {work->architecture, OPTIONS};
  char file[256];
  snprintf(file, sizeof file, "%s.cu", name);
  nv_program *program = NULL;
  nv_result result = nvrtc->nvrtcCreateProgram(&program, source, file, 0, NULL, NULL);
  if (!result) result = nvrtc->nvrtcCompileProgram(program, sizeof options / sizeof *options, options);
  if (!result) result = nvrtc->nvrtcGetCUBINSize(program, &cubin->bytes);
  if (!result) {
    cubin->data = malloc(cubin->bytes);
    result = nvrtc->nvrtcGetCUBIN(program, cubin->data); /* refuses NULL */
  }
  judge(work->compiler, program, result, name, error);
  nvrtc->nvrtcDestroyProgram(&program);
}

static void dump(const char *name, const char *suffix, blob contents, char *error) {
  const char *folder = getenv("ORRERY_DUMP_KERNELS");
  if (!folder || !*folder || *error) return;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s%s", folder, name, suffix);
  if (!write_file(path, contents)) snprintf(error, JOB_ERROR_BYTES, "cannot write %s/%s%s: %m", folder, name, suffix);
}

static void compile_one(void *data, int index, char error[JOB_ERROR_BYTES]) {
  const batch *work = data;
  const char *name = work->programs[index].name;
  blob *cubin = &work->cubins[index];
  char *source, path[PATH_MAX];
  if (asprintf(&source, PRELUDE "%s", work->programs[index].source) < 0) {
    snprintf(error, JOB_ERROR_BYTES, "out of memory for the source of %s", name);
    return;
  }
  dump(name, ".cu", (blob){source, strlen(source)}, error);
  const char *const inputs[] = {source, work->identity, work->architecture, OPTIONS, NULL};
  const bool has_cache = cache_path(path, inputs, ".cubin");
  if (!has_cache || !cache_load(path, cubin)) {
    run_nvrtc(work, name, source, cubin, error);
    if (has_cache && !*error) cache_store(path, *cubin); /* a failure only costs the next run some time */
  }
  dump(name, ".cubin", *cubin, error);
  free(source);
}

orr_status compile_cubins(const cubin_compiler *compiler, const gpu_program *programs, int count, blob *cubins) {
  batch work = {.compiler = compiler, .programs = programs, .cubins = cubins};
  snprintf(work.architecture, sizeof work.architecture, "--gpu-architecture=sm_%d", compiler->architecture);
  snprintf(work.identity, sizeof work.identity, "%d.%d %d", compiler->major, compiler->minor, compiler->strict);
  return run_jobs(compiler->context, compile_one, &work, count);
}
