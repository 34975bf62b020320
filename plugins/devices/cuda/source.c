/* source.c: writes the kernel that runs one launch. CONSTANT fields become literals, and the rest parameters. */
#include "source.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { ITEM_THREADS = 128, GROUP_THREADS = 64, SMALL_ARRAY_BYTES = 256, CACHE_LINE_BYTES = 128, SECTOR_BYTES = 32 };

/* A function's text is gathered in pieces. */
typedef struct {
  char *text;
  size_t size;
  FILE *file;
} piece;

typedef struct {
  const orr_launch *launch;
  kernel_setting setting;
  kernel_source *kernel;
  piece members, body, head, tail; /* the last two stand before and after the modules */
  int word_count;
  const orr_array *arrays[MAX_PARAMETER_WORDS]; /* by word; NULL for a number */
  bool written[MAX_PARAMETER_WORDS];
} writer;

/* Appends a member of `size` bytes to the parameters; returns its number. */
static int add_parameter(writer *w, const char *type, int count, const void *value, size_t size) {
  const int first = w->word_count;
  w->word_count += (int)(size + 7) / 8;
  if (w->word_count > MAX_PARAMETER_WORDS) return 0;
  memcpy(w->kernel->parameters.words + first, value, size);
  fprintf(w->members.file, "  alignas(8) %s word_%d[%d];\n", type, first, count);
  return first;
}

static int add_int(writer *w, int32_t value) {
  return add_parameter(w, "int32_t", 1, &value, sizeof value);
}

/* Each array is passed once, so that the compiler can be told that no two overlap. */
static int add_array(writer *w, const orr_array *array, orr_role role) {
  int word = 0;
  while (word < w->word_count && word < MAX_PARAMETER_WORDS && w->arrays[word] != array) word++;
  if (word >= w->word_count) word = add_parameter(w, "char *", 1, &array->data, sizeof array->data);
  if (word == MAX_PARAMETER_WORDS) return 0;
  w->arrays[word] = array;
  w->written[word] |= role != ORR_READS;
  return word;
}

static void write_literal(FILE *out, const char *type, const char *bytes) {
  int32_t narrow;
  int64_t wide;
  float single;
  double value;
  if (!strcmp(type, "int32_t")) {
    fprintf(out, "%" PRId32, *(int32_t *)memcpy(&narrow, bytes, sizeof narrow));
  } else if (!strcmp(type, "int64_t")) {
    fprintf(out, "%" PRId64 "LL", *(int64_t *)memcpy(&wide, bytes, sizeof wide));
  } else {
    if (!strcmp(type, "float"))
      value = *(float *)memcpy(&single, bytes, sizeof single);
    else
      memcpy(&value, bytes, sizeof value);
    memcpy(&wide, &value, sizeof wide);
    if (isfinite(value))
      fprintf(out, "(%s)%a", type, value);
    else
      fprintf(out, "(%s)__longlong_as_double(%" PRId64 "LL)", type, wide);
  }
}

static void write_number(writer *w, int op, const orr_field *field) {
  const orr_bound_op *bound = &w->launch->ops[op];
  const char *bytes = (const char *)bound->arguments + field->offset;
  const bool is_float = field->word == ORR_REAL && !bound->op->is_double;
  const char *type = field->word == ORR_INT32   ? "int32_t"
                     : field->word == ORR_INT64 ? "int64_t"
                     : is_float                 ? "float"
                                                : "double";
  const size_t size = field->word == ORR_INT32 || is_float ? 4 : 8, count = field->size / size;
  const int word = field->role == ORR_VALUE ? add_parameter(w, type, (int)count, bytes, field->size) : 0;
  for (size_t k = 0; k < count; k++) {
    fprintf(w->body.file, "  ((%s *)&args_%d.%s)[%zu] = ", type, op, field->name, k);
    if (field->role == ORR_VALUE)
      fprintf(w->body.file, "p.word_%d[%zu]", word, k);
    else
      write_literal(w->body.file, type, bytes + k * size);
    fputs(";\n", w->body.file);
  }
}

static void write_arguments(writer *w, int op) {
  const orr_bound_op *bound = &w->launch->ops[op];
  const orr_launch_state *state = bound->arguments;
  FILE *out = w->body.file;
  const int count = add_int(w, state->count), owner = add_int(w, state->owner);
  fprintf(out, "  module_%d::%s_arguments args_%d;\n", module_number(w->launch, op), bound->op->name, op);
  fprintf(out, "  args_%d.launch = orr_launch_state{status, step, p.word_%d[0], p.word_%d[0]};\n", op, count, owner);
  if (bound->call.live.array) {
    const int array = add_array(w, bound->call.live.array, ORR_READS), index = add_int(w, bound->call.live.index);
    fprintf(out, "  args_%d.launch.count = orr_min_int(p.word_%d[0], ((const int32_t *)array_%d)[p.word_%d[0]]);\n", op,
            count, array, index);
  }
  for (int k = 0; bound->op->fields[k].name; k++) {
    const orr_field *field = &bound->op->fields[k];
    if (!bound->arrays[k])
      write_number(w, op, field);
    else
      fprintf(out, "  args_%d.%s = (decltype(args_%d.%s))array_%d;\n", op, field->name, op, field->name,
              add_array(w, bound->arrays[k], field->role));
  }
}

static void write_call(writer *w, int op, const char *more_arguments) {
  fprintf(w->body.file, "  module_%d::%s(&args_%d%s);\n", module_number(w->launch, op), w->launch->ops[op].op->name, op,
          more_arguments);
}

static int blocks_for(int units, int per_block) {
  return (units + per_block - 1) / per_block;
}

/* Each operation has a range of the blocks. */
static void write_items(writer *w) {
  w->kernel->threads = ITEM_THREADS;
  if (!w->launch->ops->call.harmless) fputs("  if (status->fault.code) return;\n", w->body.file);
  for (int op = 0; op < w->launch->op_count; op++) {
    fprintf(w->body.file,
            "  if (const unsigned item = (blockIdx.x - p.word_%d[0]) * %d + threadIdx.x; item < "
            "(unsigned)args_%d.launch.count)\n  ",
            add_int(w, w->kernel->blocks), ITEM_THREADS, op);
    w->kernel->blocks += blocks_for(w->launch->ops[op].call.count, ITEM_THREADS);
    write_call(w, op, ", (int)item");
  }
}

/* A pass meets small arrays such as the box one after another, and would wait for each in turn. */
static void write_prefetches(const writer *w) {
  for (int word = 0; word < w->word_count && word < MAX_PARAMETER_WORDS; word++) {
    if (!w->arrays[word] || w->written[word] || w->arrays[word]->bytes > SMALL_ARRAY_BYTES) continue;
    for (size_t at = 0; at < w->arrays[word]->bytes && at < CACHE_LINE_BYTES; at += SECTOR_BYTES)
      fprintf(w->body.file, "  orr_prefetch(array_%d + %zu);\n", word, at);
  }
}

/* The first operations only load, so the fault is read beside their loads rather than before them. */
static void write_groups(writer *w) {
  w->kernel->threads = GROUP_THREADS;
  w->kernel->blocks = blocks_for(w->launch->ops->call.count, GROUP_THREADS);
  fprintf(w->body.file,
          "  orr_group group;\n  group.index = blockIdx.x * %d + threadIdx.x;\n"
          "  if (group.index >= args_0.launch.count) return;\n  const int fault = status->fault.code;\n",
          GROUP_THREADS);
  write_prefetches(w);
  for (int op = 0; op < w->launch->op_count; op++) {
    if (op > 0 && !w->launch->ops[op].call.harmless) fputs("  if (fault) return;\n", w->body.file);
    write_call(w, op, ", &group");
  }
}

static void write_scalars(writer *w) {
  w->kernel->threads = w->kernel->blocks = 1;
  fputs("  if (status->fault.code) return;\n", w->body.file);
  for (int op = 0; op < w->launch->op_count; op++) write_call(w, op, "");
}

static void write_cooperative(writer *w) {
  const orr_call *call = &w->launch->ops->call;
  w->kernel->threads = call->gpu.threads;
  w->kernel->blocks = blocks_for(call->count, call->gpu.units_per_block);
  w->kernel->shared_bytes = call->gpu.shared_bytes;
  if (call->live.array)
    fprintf(w->body.file, "  if ((int)blockIdx.x * p.word_%d[0] >= args_0.launch.count) return;\n",
            add_int(w, call->gpu.units_per_block));
  if (!call->harmless) fputs("  if (__syncthreads_or(status->fault.code)) return;\n", w->body.file);
  write_call(w, 0, "");
}

static void name_kernel(const orr_launch *launch, char *name) {
  const orr_bound_op *op = &launch->ops[launch->shape == ORR_GROUP_SHAPE ? launch->op_count - 1 : 0];
  if (launch->op_count == 1)
    snprintf(name, KERNEL_NAME_SIZE, "run_%s_%s", op->plugin, op->op->name);
  else
    snprintf(name, KERNEL_NAME_SIZE, "run_%s_%s_of_%d", op->plugin, op->op->name, launch->op_count);
  for (; *name; name++) *name = isalnum((unsigned char)*name) ? *name : '_';
}

static const char preamble[] = "#if __CUDA_ARCH__ < 700 && !ORR_TEST_GPU\n"
                               "#undef __grid_constant__\n"
                               "#define __grid_constant__\n"
                               "#endif\n"
                               "ORR_FUNCTION unsigned long long nanoseconds() {\n"
                               "  unsigned long long now = 0;\n"
                               "#if !ORR_TEST_GPU\n"
                               "  asm volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(now)::\"memory\");\n"
                               "#endif\n"
                               "  return now;\n"
                               "}\n"
                               "ORR_FUNCTION void await_predecessors() {\n"
                               "#if __CUDA_ARCH__ >= 900 && !ORR_TEST_GPU\n"
                               "  asm volatile(\"griddepcontrol.wait;\" ::: \"memory\");\n"
                               "#endif\n"
                               "}\n";

/* Replicas may differ in their number of blocks, and the launch has the largest. */
static const char entry[] = "(const __grid_constant__ batch all) {\n"
                            "  await_predecessors();\n"
                            "  const parameters &p = all.of[ORR_CAPACITY > 1 ? blockIdx.y : 0];\n"
                            "  if (ORR_CAPACITY > 1 && blockIdx.x >= (unsigned)p.blocks) return;\n";

/* Threads of a cooperative kernel may pass data through an array, which __restrict__ would let the compiler reorder. */
static void write_functions(FILE *out, const writer *w, bool timed) {
  const orr_call *call = &w->launch->ops->call;
  fprintf(out, "#line 1 \"launch\"\n%s", preamble);
  fprintf(out,
          "struct parameters {\n  const int64_t *clock;\n  int32_t since_clock, blocks;\n  unsigned long long *times;\n"
          "  orr_run_status *status;\n%s};\nstruct batch {\n  parameters of[ORR_CAPACITY];\n};\n",
          w->members.text);
  fputs("ORR_FUNCTION void body(const parameters &p, int64_t step, orr_run_status *__restrict__ status", out);
  for (int word = 0; word < w->word_count; word++)
    if (w->arrays[word])
      fprintf(out, ", char *%sarray_%d",
              w->written[word] && w->launch->shape == ORR_KERNEL_SHAPE ? "" : "__restrict__ ", word);
  fprintf(out, ") {\n%s}\nextern \"C\" __global__ void __launch_bounds__(%d", w->body.text, w->kernel->threads);
  if (w->launch->shape == ORR_KERNEL_SHAPE && call->gpu.blocks_per_multiprocessor)
    fprintf(out, ", %d", call->gpu.blocks_per_multiprocessor);
  fprintf(out, ") %s%s", w->kernel->name, entry);
  if (timed) fputs("  if (threadIdx.x == 0 && blockIdx.x + blockIdx.y == 0) p.times[0] = nanoseconds();\n", out);
  fputs("  body(p, *p.clock + p.since_clock, p.status", out);
  for (int word = 0; word < w->word_count; word++)
    if (w->arrays[word]) fprintf(out, ", p.word_%d[0]", word);
  fputs(");\n", out);
  if (timed) fputs("  if (threadIdx.x == 0) atomicMax(p.times + 1, nanoseconds());\n", out);
  fputs("}\n", out);
}

static void define_constants(FILE *out, const orr_bound_op *bound) {
  fprintf(out, "#define ORR_RUNS_%s\n", bound->op->name);
  for (const orr_field *field = bound->op->fields; field->name; field++)
    if (field->role == ORR_CONSTANT && field->word == ORR_INT32) {
      fprintf(out, "#define ORR_CONSTANT_%s ", field->name);
      write_literal(out, "int32_t", (const char *)bound->arguments + field->offset);
      fputc('\n', out);
    }
}

static void open_piece(piece *part) {
  part->file = open_memstream(&part->text, &part->size);
}

/* Fills in `head` and `tail`, which the caller frees. */
static void write_launch(writer *w) {
  static void (*const write_shape[])(writer *) = {[ORR_ITEM_SHAPE] = write_items,
                                                  [ORR_GROUP_SHAPE] = write_groups,
                                                  [ORR_SCALAR_SHAPE] = write_scalars,
                                                  [ORR_KERNEL_SHAPE] = write_cooperative};
  const orr_launch *launch = w->launch;
  const kernel_setting setting = w->setting;
  *w->kernel = (kernel_source){.parameters.status = ((const orr_launch_state *)launch->ops->arguments)->status};
  name_kernel(launch, w->kernel->name);
  open_piece(&w->members), open_piece(&w->body), open_piece(&w->head), open_piece(&w->tail);
  for (int op = 0; op < launch->op_count; op++) write_arguments(w, op);
  write_shape[launch->shape](w);
  fclose(w->members.file), fclose(w->body.file);
  fprintf(w->head.file,
          "#define ORR_GPU 1\n#define ORR_DOUBLE %d\n#define ORR_TRICLINIC %d\n#define ORR_GROUP_SIZE %d\n"
          "#define ORR_ITEM_THREADS %d\n"
          "#undef gridDim\n#define gridDim replicas_share_a_grid_so_kernels_cannot_use_gridDim\n",
          setting.is_double, setting.triclinic, setting.group_size, ITEM_THREADS);
  if (launch->shape == ORR_KERNEL_SHAPE) define_constants(w->head.file, launch->ops);
  if (w->word_count <= MAX_PARAMETER_WORDS) write_functions(w->tail.file, w, setting.timed);
  fclose(w->head.file), fclose(w->tail.file);
  free(w->members.text), free(w->body.text);
}

bool describe_kernel(const orr_launch *launch, kernel_setting setting, kernel_source *kernel) {
  writer w = {.launch = launch, .setting = setting, .kernel = kernel};
  write_launch(&w);
  kernel->parameters.blocks = kernel->blocks;
  kernel->parameter_bytes = offsetof(kernel_parameters, words) + (size_t)w.word_count * sizeof(uint64_t);
  kernel->identity = XXH3_64bits_withSeed(w.head.text, w.head.size, XXH3_64bits(w.tail.text, w.tail.size));
  for (int op = 0; op < launch->op_count; op++)
    for (const orr_source *file = launch->ops[op].module->sources; file->name && module_number(launch, op) == op;
         file++)
      kernel->identity = XXH3_64bits_withSeed(file->text, strlen(file->text), kernel->identity);
  free(w.head.text), free(w.tail.text);
  return w.word_count <= MAX_PARAMETER_WORDS;
}

char *write_kernel(const orr_launch *launch, kernel_setting setting, int capacity) {
  kernel_source kernel;
  writer w = {.launch = launch, .setting = setting, .kernel = &kernel};
  write_launch(&w);
  piece whole;
  open_piece(&whole);
  fprintf(whole.file, "#define ORR_CAPACITY %d\n%s", capacity, w.head.text);
  write_modules(whole.file, launch);
  fputs(w.tail.text, whole.file);
  fclose(whole.file);
  free(w.head.text), free(w.tail.text);
  return whole.text;
}
