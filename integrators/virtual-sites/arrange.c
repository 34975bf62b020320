/* arrange.c: decides when each site is placed: within its parents' group, or at a level after them. */
#include "sites.h"

enum { UNSORTED = -1 };

/* The group that holds all of the site's parents, or -1. */
static int common_group(const site *of, const int32_t *group_of) {
  for (int k = 1; k < of->parent_count; k++)
    if (group_of[of->parents[k]] != group_of[of->parents[0]]) return -1;
  return of->parent_count <= ARMS + 1 ? group_of[of->parents[0]] : -1;
}

static void join_groups(orr_context *context, const site_list *sites) {
  const int32_t *starts, *atoms;
  const int count = orr->groups(context, &starts, &atoms);
  const size_t atom_count = (size_t)orr->system(context)->atom_count;
  int32_t *group_of = memset(orr->allocate(context, atom_count, sizeof(int32_t)), -1, atom_count * sizeof(int32_t));
  int32_t(*members)[ORR_GROUP_LIMIT] = orr->allocate(context, (size_t)count, sizeof *members);
  int32_t *sizes = orr->allocate(context, (size_t)count, sizeof *sizes);
  for (int group = 0; group < count; group++)
    for (int k = starts[group]; k < starts[group + 1] && sizes[group] < ORR_GROUP_LIMIT; k++)
      group_of[members[group][sizes[group]++] = atoms[k]] = group;

  for (site *each = sites->items; each < sites->items + sites->count; each++) {
    const int group = common_group(each, group_of);
    each->level = group >= 0 && sizes[group] > 1 && sizes[group] < ORR_GROUP_LIMIT ? 0 : UNSORTED;
    if (each->level == 0) members[group][sizes[group]++] = each->atom;
  }

  int32_t *new_starts = orr->allocate(context, (size_t)count + 1, sizeof *new_starts);
  int32_t *new_atoms = orr->allocate(context, atom_count, sizeof *new_atoms);
  for (int group = 0; group < count; group++) {
    memcpy(new_atoms + new_starts[group], members[group], (size_t)sizes[group] * sizeof *new_atoms);
    new_starts[group + 1] = new_starts[group] + sizes[group];
  }
  orr->set_groups(context, count, new_starts, new_atoms);
  void *const spent[] = {group_of, members, sizes, new_starts, new_atoms};
  for (size_t k = 0; k < sizeof spent / sizeof *spent; k++) orr->release(context, spent[k]);
}

static bool is_ready(const site_list *sites, const site *of, int level) {
  for (int k = 0; k < of->parent_count; k++) {
    const int parent = sites->of_atom[of->parents[k]];
    if (parent >= 0 && (sites->items[parent].level == UNSORTED || sites->items[parent].level == level)) return false;
  }
  return true;
}

orr_status arrange_sites(orr_context *context, site_list *sites) {
  join_groups(context, sites);
  for (int level = 1; level <= MAX_LEVELS; level++)
    for (site *each = sites->items; each < sites->items + sites->count; each++)
      if (each->level == UNSORTED && is_ready(sites, each, level)) each->level = level;
  for (const site *each = sites->items; each < sites->items + sites->count; each++) {
    if (each->level == UNSORTED)
      return orr->reject(context, "system.topology",
                         "the virtual site %s is built on a cycle of sites, or on a chain of more than %d",
                         orr->describe_atom(context, each->atom), MAX_LEVELS - 1);
    for (int k = 0; each->level > 0 && k < each->parent_count; k++)
      orr->tie(context, each->parents[0], k ? each->parents[k] : each->atom);
  }
  return ORR_OK;
}
