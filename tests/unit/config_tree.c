/* config_tree.c: reading, overriding and printing documents. */
#include "config/spelling.h"
#include "config_support.h"

static void expect_same(const node *first, const node *second) {
  assert_int_equal(first->kind, second->kind);
  assert_int_equal(first->count, second->count);
  assert_string_equal(first->key ? first->key : "", second->key ? second->key : "");
  if (first->kind == NODE_SCALAR) assert_string_equal(first->text, second->text);
  for (const node *a = first->first, *b = second->first; a; a = a->next, b = b->next) expect_same(a, b);
}

static void every_way_of_saving_reads_the_same(void **state) {
  static const char *const texts[] = {
      "\xef\xbb\xbfrun:\r\n  steps: 5  \r\nlist: [a, b]",
      "{\"run\": {\"steps\": 5},\n\t\"list\": [\"a\", \"b\"]}",
      "---\n# a remark\nrun: {steps: 5}\nlist:\n- a\n- 'b'\n...\n",
  };
  const node *clean = parse(*state, "run:\n  steps: 5\nlist: [a, b]\n");
  for (size_t i = 0; i < COUNT_OF(texts); i++) expect_same(parse(*state, texts[i]), clean);
}

static void aliases_are_copies(void **state) {
  node *root = parse(*state, "a: &bath {t: 300 K}\nb: *bath\n");
  assert_int_equal(tree_override(*state, root, "b.t=310 K", "."), ORR_OK);
  expect_same(root, parse(*state, "{a: {t: 300 K}, b: {t: 310 K}}"));
}

static void faults_name_their_line(void **state) {
  static const char *const cases[][2] = {
      {"a:\n  b: 1\n  b: 2\n", "run.yaml:3: a.b: this key is repeated; it is also on line 2"},
      {"a: 1\n\tb: 2\n", "run.yaml:2: not valid YAML: it allows no tab"},
      {"a:\n\tb: 2\n", "run.yaml:2: not valid YAML: it allows no tab"},
      {"a: 1\n---\nb: 2\n", "run.yaml:2: a second document"},
      {"a: &self [*self]\n", "run.yaml:1: no anchor &self"},
      {"a: 1\n[b]: 2\n", "run.yaml:2: a key must be"},
      {"a: \"x\\0y\"\n", "NUL"},
      {"a: 9 \xc5\n", "not UTF-8"},
  };
  node *root;
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    expect_rejection(*state, try_parse(*state, cases[i][0], &root), cases[i][1]);
}

static void limits_hold(void **state) {
  const char *doubling = "k0: &k0 [x, x]\n", *deep = "", *wide = "";
  for (int i = 1; i < 25; i++)
    doubling = workspace_format(*state, "%sk%d: &k%d [*k%d, *k%d]\n", doubling, i, i, i - 1, i - 1);
  for (int i = 0; i < 2 * TREE_MAX_DEPTH; i++) deep = workspace_format(*state, "[%s]", deep);
  for (int i = 0; i < TREE_MAX_CHILDREN; i++) wide = workspace_format(*state, "%s- x\n", wide);
  node *root;
  expect_rejection(*state, try_parse(*state, doubling, &root), "counting those of aliases");
  expect_rejection(*state, try_parse(*state, deep, &root), "deep");
  assert_int_equal(parse(*state, wide)->count, TREE_MAX_CHILDREN);
  expect_rejection(*state, try_parse(*state, workspace_format(*state, "%s- x\n", wide), &root), "entries");
}

static void overrides_replace_create_and_append(void **state) {
  static const char *const overrides[] = {"run.steps=7", "list.2.every=1 ps", "list.3={type: c}", "bath.type=x",
                                          "new.key=[1, 2]"};
  node *root = parse(*state, "{run: {steps: 5}, list: [{type: a}, {type: b}], bath: none}");
  for (size_t i = 0; i < COUNT_OF(overrides); i++)
    assert_int_equal(tree_override(*state, root, overrides[i], "."), ORR_OK);
  expect_same(root, parse(*state, "{run: {steps: 7}, list: [{type: a}, {type: b, every: 1 ps}, {type: c}],"
                                  " bath: {type: x}, new: {key: [1, 2]}}"));
  assert_string_equal(node_place(*state, node_find(*state, root, "run.steps")), "argument 'run.steps=7': run.steps");
  expect_rejection(*state, tree_override(*state, root, "list.0.type=x", "."), "counted from 1");
  expect_rejection(*state, tree_override(*state, root, "list.5.type=x", "."), "no item 5");
  expect_rejection(*state, tree_override(*state, root, "run..steps=1", "."), "not a path");
}

static node *random_tree(workspace *work, int depth) {
  static const char *const words[] = {"2 fs", "",         "null", "a: b", "# c", " d ",
                                      "[e",   "9 \u00c5", "f\ng", "*h",   "'",   "-"};
  const node_kind kind = (node_kind)random_below(depth < 4 ? NODE_MAPPING + 1 : NODE_LIST);
  if (kind == NODE_SCALAR) return node_scalar(work, words[random_below(COUNT_OF(words))], &tree_defaults, 0);
  node *parent = node_new(work, kind, &tree_defaults, 0);
  const int count = kind == NODE_EMPTY ? 0 : random_below(5), first_key = random_below(COUNT_OF(words) - 4);
  for (int i = 0; i < count; i++)
    node_add(parent, kind == NODE_MAPPING ? words[first_key + i] : NULL, random_tree(work, depth + 1));
  return parent;
}

static void printed_documents_read_back(void **state) {
  for (int trial = 0; trial < 500; trial++) {
    const node *tree = random_tree(*state, 0);
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    assert_true(tree_print(tree, file));
    assert_int_equal(fclose(file), 0);
    expect_same(parse(*state, text), tree);
    free(text);
  }
}

static void one_slip_finds_its_word(void **state) {
  static const char *const words[] = {"temperature", "timestep", "friction", "thermostat", "barostat"};
  const char *names = NULL;
  for (size_t i = 0; i < COUNT_OF(words); i++) names = workspace_join(*state, names, words[i]);
  assert_int_equal(spelling_distance("kitten", "sitting"), 3);
  for (int trial = 0; trial < 500; trial++) {
    const char *word = words[random_below(COUNT_OF(words))];
    const int at = random_below(strlen(word)), slip = random_below(3);
    const char *wrong = workspace_format(*state, "%.*s%s%s", at, word, slip ? "x" : "", word + at + (slip < 2));
    assert_int_equal(spelling_distance(wrong, word), 1);
    assert_non_null(strstr(spelling_advice(*state, wrong, names), workspace_format(*state, "'%s'?", word)));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WORKSPACE_TEST(every_way_of_saving_reads_the_same),
      WORKSPACE_TEST(aliases_are_copies),
      WORKSPACE_TEST(faults_name_their_line),
      WORKSPACE_TEST(limits_hold),
      WORKSPACE_TEST(overrides_replace_create_and_append),
      WORKSPACE_TEST(printed_documents_read_back),
      WORKSPACE_TEST(one_slip_finds_its_word),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
