/* plugin.c: AMBER's NetCDF trajectories. */
#include "nc.h"

static bool recognizes(const unsigned char *head) {
  return is_netcdf((const char *)head);
}

static const orr_trajectory_format frames = {.can_hold = ORR_WANTS_VELOCITIES | ORR_WANTS_FORCES,
                                             .verify = verify_sink,
                                             .append = append_record,
                                             .recount = count_records,
                                             .recognizes = recognizes,
                                             .read = read_records};
static const orr_format format = {.role = ORR_TRAJECTORY_FILE, .trajectory = &frames};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "nc", .summary = "Writes and reads AMBER trajectories in NetCDF (.nc)",
           .interface = &format);
