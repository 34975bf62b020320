/* libraries.c: finding and loading NVIDIA's libraries. */
#include "libraries.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define NAME_OF(result, symbol, ...) #symbol,

typedef struct {
  const char *title, *file;
  int version_lag;            /* of the file's version behind CUDA's */
  const char *companion;      /* a library that it loads by name alone */
  const char *package;        /* on PyPI */
  const char *const *symbols; /* up to a NULL */
} toolkit_library;

/* Fills a struct of function pointers. False if one is missing. */
static bool bind_symbols(void *library, const char *const *symbols, void *table) {
  void **pointers = (void **)table;
  bool complete = true;
  for (int i = 0; symbols[i]; i++) {
    pointers[i] = dlsym(library, symbols[i]);
    complete &= pointers[i] != NULL;
  }
  return complete;
}

/* The loader will not look for the companion in this folder, but takes one that is already loaded. */
static void *open_in_folder(const char *folder, const char *file, const char *companion, int cuda) {
  char path[2 * PATH_MAX];
  glob_t found;
  snprintf(path, sizeof path, "%s/%s.so.%d*", folder, companion, cuda);
  if (!glob(path, 0, NULL, &found))
    for (size_t i = 0; i < found.gl_pathc; i++) dlopen(found.gl_pathv[i], RTLD_LAZY);
  globfree(&found);
  snprintf(path, sizeof path, "%s/%s", folder, file);
  return dlopen(path, RTLD_LAZY);
}

static void *open_toolkit_library(const toolkit_library *wanted, int cuda) {
  char file[64], folder[PATH_MAX + 16];
  snprintf(file, sizeof file, "%s.so.%d", wanted->file, cuda - wanted->version_lag);
  void *library = dlopen(file, RTLD_LAZY);
  if (library) return library;

  const char *home = getenv("CUDA_HOME");
  snprintf(folder, sizeof folder, "%s/lib64", home && *home ? home : "/usr/local/cuda");
  library = open_in_folder(folder, file, wanted->companion, cuda);
  Dl_info plugin;
  if (library || !dladdr((void *)&orr, &plugin)) return library;

  char plugin_path[PATH_MAX];
  snprintf(plugin_path, sizeof plugin_path, "%s", plugin.dli_fname);
  snprintf(folder, sizeof folder, "%s/cuda", dirname(plugin_path));
  return open_in_folder(folder, file, wanted->companion, cuda);
}

static orr_status load(orr_context *context, const toolkit_library *wanted, int newest, void *table) {
  for (int cuda = newest; cuda >= OLDEST_CUDA; cuda--) {
    void *library = open_toolkit_library(wanted, cuda);
    if (library && bind_symbols(library, wanted->symbols, table)) return ORR_OK;
  }
  return orr->reject(
      context, NULL,
      "the GPU needs %s (%s.so.%d), which is not on the library path, in $CUDA_HOME/lib64 or in Orrery's "
      "lib/orrery/cuda. Install the CUDA %d toolkit or the PyPI package %s%s, or use --device cpu",
      wanted->title, wanted->file, newest - wanted->version_lag, newest, wanted->package, newest == 12 ? "-cu12" : "");
}

bool load_driver(nv_driver *driver) {
  static const char *const symbols[] = {NV_DRIVER_FUNCTIONS(NAME_OF) NULL};
  void *library = dlopen("libcuda.so.1", RTLD_LAZY);
  if (library) bind_symbols(library, symbols, driver);
  return library != NULL;
}

bool load_nvml(nv_nvml *nvml) {
  static const char *const symbols[] = {NV_NVML_FUNCTIONS(NAME_OF) NULL};
  void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
  return library && bind_symbols(library, symbols, nvml);
}

orr_status load_nvrtc(orr_context *context, int newest, nv_nvrtc *nvrtc) {
  static const char *const symbols[] = {NV_NVRTC_FUNCTIONS(NAME_OF) NULL};
  static const toolkit_library wanted = {"NVRTC", "libnvrtc", 0, "libnvrtc-builtins", "nvidia-cuda-nvrtc", symbols};
  return load(context, &wanted, newest, nvrtc);
}

orr_status load_cufft(orr_context *context, int newest, nv_cufft *cufft) {
  static const char *const symbols[] = {NV_CUFFT_FUNCTIONS(NAME_OF) NULL};
  static const toolkit_library wanted = {"cuFFT", "libcufft", 1, "libnvJitLink", "nvidia-cufft", symbols};
  return load(context, &wanted, newest, cufft);
}
