/* config_select.c: the selection language, against verdicts worked out atom by atom. */
#include "config_support.h"
#include "select/select.h"

enum { ATOMS = 60, ATOMS_A_RESIDUE = 4, FIRST_RESID = -3 };

static const char *const names[] = {"N", "CA", "C", "O", "H1", "HB2", "C5'", "O3*"};
static const int elements[] = {7, 6, 6, 8, 1, 1, 6, 8};
static const char *const residues[] = {"ALA", "WAT", "NGLY", "DA5", "Na+", "POPC"};

typedef uint64_t atom_set;

static orr_system *sample(workspace *work) {
  orr_system *system = workspace_allocate(work, sizeof *system);
  system->atom_count = ATOMS;
#define ALLOCATE(column) system->column = workspace_allocate(work, ATOMS * sizeof *system->column)
  ALLOCATE(atom_name), ALLOCATE(residue_name), ALLOCATE(segment_name), ALLOCATE(element), ALLOCATE(residue);
  ALLOCATE(residue_number), ALLOCATE(columns), ALLOCATE(columns->values);
  system->columns->name = "Odd atoms";
  system->columns->is_selection = true;
  for (int atom = 0; atom < ATOMS; atom++) {
    const int kind = random_below(COUNT_OF(names)), residue = atom / ATOMS_A_RESIDUE;
    snprintf(system->atom_name[atom].text, sizeof(orr_name), "%s", names[kind]);
    snprintf(system->residue_name[atom].text, sizeof(orr_name), "%s", residues[residue % COUNT_OF(residues)]);
    system->segment_name[atom].text[0] = atom < ATOMS / 2 ? 'A' : 'B';
    system->element[atom] = elements[kind];
    system->residue[atom] = residue;
    system->residue_number[atom] = FIRST_RESID + residue % 8;
    system->columns->values[atom] = atom % 2 == 0;
  }
  return system;
}

static bool is_among(const char *name, const char *list) {
  char spaced[sizeof(orr_name) + 2];
  snprintf(spaced, sizeof spaced, " %s ", name);
  return strstr(list, spaced);
}

static const char *random_test(workspace *work, const orr_system *system, atom_set *expected) {
  const int low = 1 + random_below(8), high = low + random_below(7);
  const char *joint = (const char *[]){" to ", ":", "-"}[random_below(3)];
  const char *const texts[] = {"name CA O",
                               "name H* C?",
                               "name \"O3*\" C5'",
                               "resname [DN]*",
                               "chain B",
                               "element h N",
                               "group \"Odd atoms\"",
                               "protein",
                               "backbone",
                               "water",
                               "nucleic",
                               "ion",
                               "hydrogen",
                               "all",
                               "noh",
                               "sidechain",
                               "(same residue as bynum 6 or bynum 60)",
                               workspace_format(work, "index 40, %d%s%d 5:9", low, joint, high),
                               workspace_format(work, "residue %d%s%d", low, joint, high),
                               workspace_format(work, "resid %d%s%d", low - 6, joint, high - 6)};
  const int choice = random_below(COUNT_OF(texts));
  *expected = 0;
  for (int atom = 0; atom < ATOMS; atom++) {
    const char *name = system->atom_name[atom].text, *residue = system->residue_name[atom].text;
    const int index = atom + 1, place = atom / ATOMS_A_RESIDUE + 1, resid = system->residue_number[atom];
    const bool verdicts[COUNT_OF(texts)] = {is_among(name, " CA O "),
                                            is_among(name, " H1 HB2 CA "),
                                            is_among(name, " O3* C5' "),
                                            is_among(residue, " NGLY DA5 Na+ "),
                                            index > ATOMS / 2,
                                            is_among(name, " N H1 HB2 "),
                                            index % 2,
                                            is_among(residue, " ALA NGLY "),
                                            is_among(residue, " ALA NGLY ") && is_among(name, " N CA C O "),
                                            is_among(residue, " WAT "),
                                            is_among(residue, " DA5 "),
                                            is_among(residue, " Na+ "),
                                            *name == 'H',
                                            true,
                                            *name != 'H',
                                            is_among(residue, " ALA NGLY ") && is_among(name, " HB2 C5' O3* "),
                                            place == 2 || place == 15,
                                            index == 40 || (index >= low && index <= high) || (index > 4 && index < 10),
                                            place >= low && place <= high,
                                            resid >= low - 6 && resid <= high - 6};
    *expected |= (atom_set)verdicts[choice] << atom;
  }
  return texts[choice];
}

enum { OR, AND, NOT, TEST };

/* It has only the parentheses that an operator as tight as `context` needs. */
static const char *random_selection(workspace *work, const orr_system *system, int depth, int context,
                                    atom_set *expected) {
  const int operation = depth ? random_below(4) : TEST;
  if (operation == TEST) return random_test(work, system, expected);
  const char *first = random_selection(work, system, depth - 1, operation, expected);
  if (operation == NOT) {
    *expected ^= ((atom_set)1 << ATOMS) - 1;
    return workspace_format(work, "not %s", first);
  }
  atom_set other;
  const char *second = random_selection(work, system, depth - 1, operation, &other);
  *expected = operation == OR ? *expected | other : *expected & other;
  return workspace_format(work, operation < context ? "(%s %s %s)" : "%s %s %s", first, operation == OR ? "or" : "and",
                          second);
}

static void random_selections_pick_what_they_say(void **state) {
  workspace *work = *state;
  const orr_system *system = sample(work);
  node *keywords;
  assert_int_equal(selection_keywords(work, &keywords), ORR_OK);
  for (int trial = 0; trial < 2000; trial++) {
    atom_set expected;
    bool chosen[ATOMS];
    const char *text = random_selection(work, system, trial % 6, OR, &expected);
    const char *fault = selection_evaluate(work, keywords, system, text, chosen);
    if (fault) fail_msg("%s", fault);
    for (int atom = 0; atom < ATOMS; atom++)
      if (chosen[atom] != (expected >> atom & 1)) fail_msg("'%s' is wrong about atom %d", text, atom + 1);
  }
}

static void expect_fault(workspace *work, const orr_system *system, const char *text, const char *words) {
  bool chosen[ATOMS];
  const char *fault = selection_choose(work, system, text, chosen);
  if (!fault || !strstr(fault, words)) fail_msg("'%s' gave '%s', not '%s'", text, fault ? fault : "", words);
}

static void mistakes_are_pointed_at(void **state) {
  static const char *const cases[][2] = {
      {"", "expected a test"},
      {"name XX", "holds no atoms"},
      {"protien", ">>>protien\": unknown word 'protien'; did you mean 'protein'?"},
      {"name CA resid 3", "CA >>>resid 3\": expected 'and' or 'or'"},
      {"name CA protein", ">>>protein"},
      {"name and water", "name >>>and water\": expected a value"},
      {"water and", "and>>>\": expected a test"},
      {"(water or ion", ">>>(water"},
      {"water)", ">>>)"},
      {"resid 3 to", "after 'to'"},
      {"resid 3 to x", ">>>x"},
      {"resid 5:2", "backward"},
      {"index 0", "from 1 to 60"},
      {"3 61", "3 >>>61"},
      {"index 1.5", "whole number"},
      {"element Xx", "not the symbol"},
      {"same chain as water", "'residue as'"},
      {"within 5 of protein", "no tests by distance"},
      {"type CT", "no type"},
      {"group Odd", "did you mean 'Odd atoms'"},
      {"\"Odd atoms\"", "write 'group"},
      {"name \"CA", "not closed"},
  };
  const orr_system *system = sample(*state);
  for (size_t i = 0; i < COUNT_OF(cases); i++) expect_fault(*state, system, cases[i][0], cases[i][1]);
}

static void nesting_is_bounded(void **state) {
  char *text = memset(workspace_allocate(*state, 100001), '(', 100000);
  expect_fault(*state, sample(*state), text, "nested more than 32 deep");
}

int main(void) {
  const struct CMUnitTest tests[] = {WORKSPACE_TEST(random_selections_pick_what_they_say),
                                     WORKSPACE_TEST(mistakes_are_pointed_at), WORKSPACE_TEST(nesting_is_bounded)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
