/* plugin.c: the DCD trajectories of CHARMM, NAMD and OpenMM. */
#include "dcd.h"

static bool recognizes(const unsigned char *head) {
  return !memcmp(head + 4, "CORD", 4);
}

static const orr_trajectory_format frames = {.takes_blocks = true,
                                             .verify = dcd_verify,
                                             .append = dcd_append,
                                             .recount = dcd_write_control,
                                             .recognizes = recognizes,
                                             .read = dcd_read};
static const orr_format format = {.role = ORR_TRAJECTORY_FILE, .trajectory = &frames};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "dcd", .summary = "Writes and reads DCD trajectories (.dcd)",
           .interface = &format);
