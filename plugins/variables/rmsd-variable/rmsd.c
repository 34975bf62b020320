/* rmsd.c: the root mean square deviation from a reference structure, after a least-squares fit. */
#include "../spread.h"

#if ORR_HOST
#include "../../outputs/view.h"

static const orr_parameter parameters[] = {SPREAD_KEYS("equal"),
                                           {"reference", ORR_INPUT_FILE, offsetof(spread, reference), .optional = true,
                                            .help = "Coordinates of the whole system; by default those of the input"},
                                           {0}};

static orr_status verify(void *instance, orr_context *context) {
  spread *self = instance;
  const orr_point *point = self->head.points;
  atom_group group = {0};
  ORR_TRY(select_group(self, context, true));
  ORR_TRY(group_select(&group, context, self->atoms));
  double(*position)[3] = orr->allocate(context, (size_t)orr->system(context)->atom_count, sizeof *position);
  ORR_TRY(group_read_reference(&group, context, self->reference, position));
  for (int k = 0; k < 3; k++) {
    double centre = 0;
    for (int n = 0; n < point->count; n++) centre += point->weights[n] * position[point->atoms[n]][k];
    for (int n = 0; n < point->count; n++) self->references[n][k] = position[point->atoms[n]][k] - centre;
  }
  orr->release(context, position);
  return ORR_OK;
}

ORR_PLUGIN(SPREAD_MEMBERS, .name = "rmsd-variable",
           .summary = "The deviation of a group of atoms from a structure, after a fit. Its type is `rmsd`",
           .parameters = parameters, .verify = verify);
#endif
