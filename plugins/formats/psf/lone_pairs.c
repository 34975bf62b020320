/* lone_pairs.c: makes virtual sites of a psf's lone pairs. The section has a line for each, and then one list of atoms
 * in which each lone pair is followed by its hosts. */
#include "psf.h"

#include <orrery/constants.h>
#include <orrery/sites.h>

enum { MAX_HOSTS = 3, MAX_RIDERS = 8 };

typedef struct {
  orr_text line;
  int32_t host_count, first; /* `first` is the lone pair's place in the list, from 1 */
  double values[3];          /* distance, angle and dihedral; with two hosts, distance and scale */
} lone_pair;

static orr_status read_line(word_reader *reader, int32_t number_count, lone_pair *pair) {
  next_value(reader);
  pair->line = reader->text;
  ORR_TRY(take_integer(reader, "a lone pair's number of hosts", &pair->host_count));
  next_word(reader);
  ORR_TRY(take_integer(reader, "a place in the list of hosts", &pair->first));
  next_word(reader);
  if (word_is(reader, "T")) return orr_text_reject(&pair->line, "mass-weighted lone pairs are not supported");
  if (!word_is(reader, "F")) return reject_word(reader, "F");
  for (int k = 0; k < 3; k++) {
    next_word(reader);
    ORR_TRY(take_real(reader, "a lone pair's distance and two angles", &pair->values[k]));
  }
  if (pair->host_count < 1 || pair->host_count > MAX_HOSTS || (pair->host_count == MAX_HOSTS && pair->values[0] == 0))
    return orr_text_reject(&pair->line, "%s lone pairs are not supported", pair->host_count ? "CENTER" : "FIXED");
  if (pair->first < 1 || pair->first > number_count - pair->host_count)
    return orr_text_reject(&pair->line, "place %d and %d hosts do not fit the list of %d atoms", pair->first,
                           pair->host_count, number_count);
  return ORR_OK;
}

static void add_site(const psf *file, orr_site_tables *tables, const lone_pair *pair, const int32_t *atoms) {
  const double distance = NM_PER_ANGSTROM * pair->values[0], radian = ORR_PI / 180;
  if (pair->host_count == 1)
    orr_add_site(file->context, tables, ORR_SITE_LINEAR, 1, atoms, 0, 0, 0);
  else if (pair->host_count == 2)
    orr_add_site(file->context, tables, ORR_SITE_ON_LINE, 2, atoms, -distance, -pair->values[1], 0);
  else
    orr_add_site(file->context, tables, distance > 0 ? ORR_SITE_RELATIVE : ORR_SITE_BISECTOR, 3, atoms, fabs(distance),
                 radian * pair->values[1], radian * pair->values[2]);
}

static orr_status attach(psf *file, const lone_pair *pair, const int32_t *atoms) {
  for (int k = 1; k <= pair->host_count; k++)
    for (int earlier = 0; earlier < k; earlier++)
      if (atoms[earlier] == atoms[k])
        return orr_text_reject(&pair->line, "the entry names atom %d twice", atoms[k] + 1);
  if (file->is_lone_pair[atoms[0]]) return orr_text_reject(&pair->line, "atom %d is already a lone pair", atoms[0] + 1);
  if (file->is_lone_pair[atoms[1]] || file->next_rider[atoms[0]] >= 0)
    return orr_text_reject(&pair->line, "a lone pair whose first host is another lone pair is not supported");
  if (add_rider(file->next_rider, atoms[1], atoms[0]) > MAX_RIDERS)
    return orr_text_reject(&pair->line, "atom %d has more than %d lone pairs", atoms[1] + 1, MAX_RIDERS);
  file->is_lone_pair[atoms[0]] = true;
  file->system->mass[atoms[0]] = 0;
  return ORR_OK;
}

static orr_status read_all(psf *file, int32_t count, lone_pair *pairs, int32_t number_count, int32_t *atoms) {
  for (int k = 0; k < count; k++) ORR_TRY(read_line(&file->reader, number_count, &pairs[k]));
  for (int k = 0; k < number_count; k++) ORR_TRY(psf_read_atom_number(file, &atoms[k]));
  orr_site_tables tables = {0};
  for (const lone_pair *pair = pairs; pair < pairs + count; pair++) {
    ORR_TRY(attach(file, pair, atoms + pair->first - 1));
    add_site(file, &tables, pair, atoms + pair->first - 1);
  }
  return ORR_OK;
}

orr_status psf_read_lone_pairs(psf *file, int32_t count, int32_t number_count) {
  if (count > file->system->atom_count)
    return orr_text_reject(&file->reader.text, "there are more lone pairs than atoms");
  lone_pair *pairs = orr->allocate(file->context, (size_t)count, sizeof *pairs);
  int32_t *atoms = orr->allocate(file->context, (size_t)number_count, sizeof *atoms);
  const orr_status status = read_all(file, count, pairs, number_count, atoms);
  orr->release(file->context, pairs);
  orr->release(file->context, atoms);
  return status;
}
