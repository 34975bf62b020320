/* driver_test.c: checks an implementation of the CUDA device's driver.h. The same checks run on the test GPU and, where
 * there is one, on a real GPU, which shows that the two agree. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver.h"

enum { WORDS = 1024, SKIPPED = 77 };

static orr_target target = {.threads = 2};
static gpu *device;
static struct {
  int *words;   /* on the device */
  int *message; /* in shared memory */
} parameters;

static orr_status print_rejection(orr_context *context, const char *key, const char *format, ...) {
  (void)context, (void)key;
  va_list arguments;
  va_start(arguments, format);
  vwarnx(format, arguments);
  va_end(arguments);
  return ORR_BAD_INPUT;
}

static orr_status print_failure(orr_context *context, const char *format, ...) {
  (void)context;
  va_list arguments;
  va_start(arguments, format);
  vwarnx(format, arguments);
  va_end(arguments);
  return ORR_FAILED;
}

static void *allocate(orr_context *context, size_t count, size_t size) {
  (void)context;
  return calloc(count, size);
}

static void release(orr_context *context, void *memory) {
  (void)context;
  free(memory);
}

static const orr_target *get_target(orr_context *context) {
  (void)context;
  return &target;
}

const orr_host *orr = &(const orr_host){
    .fail = print_failure, .reject = print_rejection, .allocate = allocate, .release = release, .target = get_target};

/* A node whose kernel runs `body`, which sees `words`, `p.message`, its index `t` in the block and the mask `all`. */
static gpu_node node_of(const char *body, int blocks, int threads) {
  char source[4096];
  snprintf(source, sizeof source,
           "struct parameters { int *words, *message; };\n"
           "extern \"C\" __global__ void probe(const __grid_constant__ parameters p) {\n"
           "  [[maybe_unused]] int *const words = p.words, t = threadIdx.x;\n"
           "  [[maybe_unused]] const unsigned all = ~0U;\n%s\n}\n",
           body);
  gpu_program program = {.name = "probe", .source = source};
  assert_int_equal(gpu_compile(device, &program, 1), ORR_OK);
  return (gpu_node){.kernel = program.kernel,
                    .blocks = blocks,
                    .threads = threads,
                    .parameters = &parameters,
                    .parameter_bytes = sizeof parameters};
}

/* Runs the nodes on zeroed words, and lends the words that result. */
static const int *run(const gpu_node *nodes, int count) {
  static int results[WORDS];
  gpu_graph *graph = NULL;
  assert_int_equal(gpu_record(device, nodes, count, &graph), ORR_OK);
  assert_int_equal(gpu_clear(device, parameters.words, sizeof results), ORR_OK);
  assert_int_equal(gpu_launch(device, graph), ORR_OK);
  assert_int_equal(gpu_download(device, results, parameters.words, sizeof results), ORR_OK);
  gpu_discard(device, graph);
  return results;
}

/* Each CHECK counts the threads that it fails in, in a word of its own; the last word counts those that end. */
#define CHECKS(body) \
  "#define CHECK(claim) if (!(claim)) atomicAdd(words + __LINE__, 1);\n" body "atomicAdd(words + 1023, 1);"

static void expect_checks_hold(gpu_node node, int threads_that_end) {
  const int *failures = run(&node, 1);
  for (int line = 0; line < WORDS - 1; line++)
    if (failures[line]) fail_msg("the check at line %d fails in %d threads", line, failures[line]);
  assert_int_equal(failures[WORDS - 1], threads_that_end);
}

static void warp_collectives_follow_cuda(void **state) {
  (void)state;
  const char *body =
      CHECKS("const int lane = t % 32;\n"
             "CHECK(__shfl_sync(all, t, 11, 8) == t / 8 * 8 + 3)\n"
             "CHECK(__shfl_xor_sync(all, t + 0.1, 5) == (t ^ 5) + 0.1)\n"
             "CHECK(__shfl_up_sync(all, (float)t, 3, 16) == (t % 16 < 3 ? t : t - 3))\n"
             "CHECK(__shfl_down_sync(all, t, 2, 4) == (t % 4 < 2 ? t + 2 : t))\n"
             "CHECK(__ballot_sync(all, lane % 4 == 1) == 0x22222222)\n"
             "CHECK(__any_sync(all, t == 40) == (t / 32 == 1))\n"
             "CHECK(__all_sync(all, t != 40) == (t / 32 != 1))\n"
             "#if __CUDA_ARCH__ >= 800\n"
             "CHECK(__reduce_add_sync(lane < 16 ? 0xFFFF : 0xFFFF0000, lane) == (lane < 16 ? 120 : 376))\n"
             "CHECK(__reduce_min_sync(all, lane - 5) == -5)\n"
             "CHECK(__reduce_max_sync(all, lane - 5U) == all)\n"
             "#endif\n");
  expect_checks_hold(node_of(body, 3, 96), 3 * 96);
}

static void built_in_functions_follow_cuda(void **state) {
  (void)state;
  const char *body =
      CHECKS("float sine, cosine; sincospif(t + 0.5F, &sine, &cosine);\n"
             "CHECK(sine == 1 && fabs(cosine) < 1e-7F && rsqrt(t + 4.0) == 0.5)\n"
             "CHECK(sizeof sqrt(sine) == 4 && sizeof fmin(sine, sine) == 4 && sizeof sqrt(2.0) == 8)\n"
             "CHECK(__brev(t + 6) == 0x60000000 && __clz(t) == 32 && __ffs(t + 8) == 4)\n"
             "CHECK(__umulhi(all, t + 3) == 2 && min(t - 1, 2) == -1 && max(t + 2U, all) == all)\n"
             "CHECK(__float2int_rn(t + 2.5F) == 2 && __float2int_rn(t + 1e20F) == 0x7FFFFFFF)\n"
             "CHECK(__float_as_int(sine) == 0x3F800000 && __ldg((const int4 *)words).x == 0)\n"
             "CHECK(atomicCAS(words, 0, 5) == 0 && atomicCAS(words, 0, 6) == 5 && atomicExch(words, 0) == 5)\n");
  expect_checks_hold(node_of(body, 1, 1), 1);
}

static void barriers_order_shared_memory_and_skip_ended_threads(void **state) {
  (void)state;
  const char *body = CHECKS("ORR_DYNAMIC_SHARED(bytes);\n"
                            "__shared__ int mirror[1000];\n"
                            "if (t >= 1000) return;\n"
                            "mirror[999 - t] = t + blockIdx.x, bytes[50 * t] = t % 100;\n"
                            "__syncthreads();\n"
                            "CHECK(mirror[t] == 999 - t + blockIdx.x && bytes[50 * (999 - t)] == (999 - t) % 100)\n"
                            "CHECK(__ballot_sync(all, 1) == (t < 992 ? all : 0xFF))\n"
                            "CHECK(__syncthreads_or(t == 77) && !__syncthreads_or(t < 0))\n");
  gpu_node node = node_of(body, 2, 1020);
  node.shared_bytes = 50000;
  expect_checks_hold(node, 2 * 1000);
}

static void nodes_wait_for_their_predecessors(void **state) {
  (void)state;
#define WAIT \
  "#if __CUDA_ARCH__ >= 900 && !ORR_TEST_GPU\nasm volatile(\"griddepcontrol.wait;\" ::: \"memory\");\n#endif\n"
  enum { ROUNDS = 20 };
  const gpu_node round[] = {node_of(WAIT "words[1] = words[0] + 1;", 1, 1), node_of(WAIT "words[2] = words[0];", 1, 1),
                            node_of(WAIT "words[0] = words[1] + words[2];", 1, 1)};
  gpu_node nodes[3 * ROUNDS];
  int after[3 * ROUNDS][2];
  for (int i = 0; i < 3 * ROUNDS; i++) {
    const bool joins = i % 3 == 2;
    after[i][0] = joins ? i - 1 : i / 3 * 3 - 1, after[i][1] = i - 2;
    nodes[i] = round[i % 3];
    nodes[i].after = after[i], nodes[i].after_count = joins ? 2 : i > 2;
    nodes[i].starts_early = true, nodes[i].urgent = i % 3 == 0;
  }
  assert_int_equal(run(nodes, 3 * ROUNDS)[0], (1 << ROUNDS) - 1);
}

static void enqueue_between(int followed, int queue, const gpu_node *node, int mark) {
  assert_int_equal(gpu_follow(device, queue, followed), ORR_OK);
  assert_int_equal(gpu_enqueue(device, queue, node), ORR_OK);
  assert_int_equal(gpu_mark(device, queue, mark), ORR_OK);
}

/* A number goes round: one queue adds one, the next sends it, the host doubles it, and a third queue takes it back. */
static void queues_meet_each_other_and_the_host_at_marks(void **state) {
  (void)state;
  enum { ROUNDS = 3 * GPU_QUEUES, ADDED = 0, RECEIVED = 1, SENT = GPU_MARKS - 1 };
  const gpu_node add = node_of("words[0]++;", 1, 1), send = node_of("*p.message = words[0];", 1, 1),
                 receive = node_of("words[0] = *p.message;", 1, 1);
  int number = 0;
  assert_int_equal(gpu_clear(device, parameters.words, sizeof number), ORR_OK);
  assert_int_equal(gpu_mark(device, 0, RECEIVED), ORR_OK);
  for (int round = 0; round < ROUNDS; round++) {
    enqueue_between(RECEIVED, round % GPU_QUEUES, &add, ADDED);
    enqueue_between(ADDED, (round + 1) % GPU_QUEUES, &send, SENT);
    assert_int_equal(gpu_await(device, SENT), ORR_OK);
    *parameters.message *= 2;
    enqueue_between(SENT, (round + 2) % GPU_QUEUES, &receive, RECEIVED);
  }
  assert_int_equal(gpu_follow(device, 0, RECEIVED), ORR_OK);
  assert_int_equal(gpu_download(device, &number, parameters.words, sizeof number), ORR_OK);
  assert_int_equal(number, (2 << ROUNDS) - 2);
}

/* A kernel makes a unit impulse, which goes there and back twice in one graph, beside an unrelated kernel. */
static void check_transforms(bool is_double, const char *impulse) {
  enum { POINTS = 4 * 6 * 10, AT = 7 };
  static const int after[] = {0, 2, 3, 4};
  gpu_node nodes[6] = {node_of(impulse, 1, 1), node_of("words[1000] = 1;", 1, 1)};
  void *spectrum = gpu_allocate(device, sizeof(double[4][6][6][2]));
  for (int i = 0; i < 4; i++)
    nodes[2 + i] = (gpu_node){.fft = {{4, 6, 10}, i % 2 == 0, is_double, parameters.words, spectrum, ORR_FFT_WHOLE},
                              .urgent = i > 1,
                              .after = after + i,
                              .after_count = 1};
  union {
    double doubles[POINTS];
    float floats[POINTS];
  } values;
  memcpy(&values, run(nodes, 6), sizeof values);
  for (int i = 0; i < POINTS; i++) {
    const double value = is_double ? values.doubles[i] : values.floats[i];
    assert_true(fabs(value / (POINTS * POINTS) - (i == AT)) < (is_double ? 1e-14 : 1e-6));
  }
  gpu_release(device, spectrum);
}

static void transforms_invert_each_other(void **state) {
  (void)state;
  check_transforms(false, "((float *)words)[7] = 1;");
  check_transforms(true, "((double *)words)[7] = 1;");
}

static void large_copies_round_trip(void **state) {
  (void)state;
  static int sent[1 << 20], received[1 << 20];
  for (int i = 0; i < 1 << 20; i++) sent[i] = i;
  void *data = gpu_allocate(device, sizeof sent);
  assert_int_equal(gpu_upload(device, data, sent, sizeof sent), ORR_OK);
  assert_int_equal(gpu_download(device, received, data, sizeof sent), ORR_OK);
  assert_memory_equal(sent, received, sizeof sent);
  gpu_release(device, data);
}

static void expect_signal(int expected, const char *body) {
  const gpu_node node = node_of(body, 1, 64);
  const pid_t child = fork();
  if (!child) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGSEGV, SIG_DFL);
    run(&node, 1);
    _exit(0);
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(WTERMSIG(status), expected);
}

static void the_test_gpu_exposes_mistakes(void **state) {
  (void)state;
  if (!ON_TEST_GPU) skip();
  expect_signal(SIGABRT, "if (t % 2) __syncwarp(); else __syncthreads();");
  expect_signal(SIGABRT, "if (t % 2) words[t] = __shfl_sync(all, t, 0);\nelse words[t] = __shfl_sync(all, t, 1);");
  expect_signal(SIGSEGV, "words[1024] = 1;");
  const char *unwritten = CHECKS("__shared__ float sum;\nCHECK(sum != sum)\n__syncthreads();\nsum = 1;\n");
  expect_checks_hold(node_of(unwritten, 2, 1), 2);
}

int main(void) {
  if (!gpu_present()) return SKIPPED;
  if (gpu_open(NULL, &target, &device) != ORR_OK) return 1;
  puts(target.description);
  parameters.words = gpu_allocate(device, WORDS * sizeof(int));
  parameters.message = gpu_allocate_shared(device, sizeof(int));
  const struct CMUnitTest tests[] = {cmocka_unit_test(warp_collectives_follow_cuda),
                                     cmocka_unit_test(built_in_functions_follow_cuda),
                                     cmocka_unit_test(barriers_order_shared_memory_and_skip_ended_threads),
                                     cmocka_unit_test(nodes_wait_for_their_predecessors),
                                     cmocka_unit_test(queues_meet_each_other_and_the_host_at_marks),
                                     cmocka_unit_test(transforms_invert_each_other),
                                     cmocka_unit_test(large_copies_round_trip),
                                     cmocka_unit_test(the_test_gpu_exposes_mistakes)};
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  gpu_release(device, parameters.words);
  gpu_release_shared(device, parameters.message);
  gpu_close(device);
  return failures;
}
