/* system.c: lays the molecules of a topology out as one system. */
#include "top.h"

enum { MAX_TYPES_IN_USE = 8000 };

static orr_status finish_molecule(topology *top, molecule *of) {
  if (of->unsupported)
    return reject_at(&top->source, of->unsupported_place, "%s has %s, which is not supported", of->name,
                     of->unsupported);
  if (of->is_whole_system) return ORR_OK;
  ORR_TRY(derive_site_parameters(top, of));
  ORR_TRY(connect_molecule(top, of));
  return settle_sites(top, of);
}

static void allocate_atoms(const topology *top, orr_system *system) {
  orr_context *context = top->context;
  const size_t count = (size_t)top->atom_count;
  system->mass = orr->allocate(context, count, sizeof *system->mass);
  system->charge = orr->allocate(context, count, sizeof *system->charge);
  system->element = orr->allocate(context, count, sizeof *system->element);
  system->type = orr->allocate(context, count, sizeof *system->type);
  system->residue = orr->allocate(context, count, sizeof *system->residue);
  system->residue_number = orr->allocate(context, count, sizeof *system->residue_number);
  system->atom_name = orr->allocate(context, count, sizeof(orr_name));
  system->residue_name = orr->allocate(context, count, sizeof(orr_name));
  system->type_name = orr->allocate(context, count, sizeof(orr_name));
  system->segment_name = orr->allocate(context, count, sizeof(orr_name));
  int64_t bonds = 0;
  EACH(type, top->molecules) bonds += type->copies * type->bonds.count;
  system->bonds = orr->allocate(context, (size_t)bonds, sizeof *system->bonds);
}

static bool is_one_residue(const molecule *of) {
  return of->atoms.items[of->atoms.count - 1].residue == 0;
}

/* As in GROMACS, molecules of one residue are numbered on from the highest residue of any other. */
static int32_t highest_residue_number(const topology *top) {
  int32_t highest = 0;
  EACH(type, top->molecules) {
    if (!type->copies || type->is_whole_system || is_one_residue(type)) continue;
    EACH(member, type->atoms) highest = member->residue_number > highest ? member->residue_number : highest;
  }
  return highest;
}

static void append_molecule(const topology *top, const molecule *of, int32_t lone_residue_number, orr_system *system) {
  const int32_t first = system->atom_count, first_residue = first ? system->residue[first - 1] + 1 : 0;
  EACH(member, of->atoms) {
    const int32_t k = system->atom_count++;
    system->mass[k] = member->mass;
    system->charge[k] = member->charge;
    system->element[k] = member->element;
    system->type[k] = member->type;
    system->residue[k] = first_residue + member->residue;
    system->residue_number[k] = is_one_residue(of) ? lone_residue_number : member->residue_number;
    system->atom_name[k] = member->name;
    system->residue_name[k] = member->residue_name;
    system->type_name[k] = name_of(top->atom_types.items[member->type].name);
    system->segment_name[k] = name_of(of->name);
  }
  EACH(bond, of->bonds) {
    for (int end = 0; end < 2; end++) system->bonds[system->bond_count][end] = first + bond->atoms[end];
    system->bond_count++;
  }
}

/* Numbers the types that are in use, and tabulates their pairs. */
static orr_status tabulate_types(const topology *top, orr_system *system) {
  int32_t *used = orr->allocate(top->context, (size_t)top->atom_types.count, sizeof *used);
  int32_t *row_after = orr->allocate(top->context, (size_t)top->atom_types.count, sizeof *row_after);
  for (int32_t *type = system->type; type < system->type + system->atom_count; type++) {
    if (!row_after[*type]) {
      used[system->type_count++] = *type;
      row_after[*type] = system->type_count;
    }
    *type = row_after[*type] - 1;
  }
  const int64_t count = system->type_count;
  if (count > MAX_TYPES_IN_USE)
    return reject_line(&top->source, "the system uses %d atom types, and the limit is %d", (int)count,
                       MAX_TYPES_IN_USE);
  double *rows = orr->add_table(top->context, "lennard-jones", "vdw", 0, 2, count * count)->parameters;
  for (int64_t pair = 0; pair < count * count; pair++) {
    const lennard_jones row = nonbonded_of(top, used[pair / count], used[pair % count]);
    rows[2 * pair] = row.c12;
    rows[2 * pair + 1] = row.c6;
  }
  return ORR_OK;
}

orr_status build_system(topology *top, orr_system *system) {
  EACH(type, top->molecules) {
    if (type->copies) ORR_TRY(finish_molecule(top, type));
  }
  ORR_TRY(build_tables(top));
  allocate_atoms(top, system);
  int32_t residue_number = highest_residue_number(top);
  EACH(block, top->blocks) {
    const molecule *type = &top->molecules.items[block->molecule];
    for (int copy = 0; copy < block->copies; copy++)
      append_molecule(top, type, residue_number += is_one_residue(type), system);
  }
  return tabulate_types(top, system);
}
