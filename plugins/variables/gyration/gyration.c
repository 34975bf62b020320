/* gyration.c: the radius of gyration. */
#include "../spread.h"

#if ORR_HOST
static const orr_parameter parameters[] = {SPREAD_KEYS("mass"), {0}};

static orr_status verify(void *self, orr_context *context) {
  return select_group(self, context, false);
}

ORR_PLUGIN(SPREAD_MEMBERS, .name = "gyration", .summary = "The radius of gyration of a group of atoms",
           .parameters = parameters, .verify = verify);
#endif
