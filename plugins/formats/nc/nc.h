/* nc.h: the two halves of the NetCDF trajectory format. */
#ifndef NC_NC_H
#define NC_NC_H

#include "../amber.h"
#include "../frames.h"
#include "../netcdf_file.h"

#define WITHOUT_NETCDF "use a trajectory that ends in .xtc or .dcd"

orr_status verify_sink(const orr_frame_sink *sink);
orr_status append_record(orr_frame_sink *sink, const orr_frame *frame);
void count_records(const orr_frame_sink *sink);
orr_status read_records(orr_frame_source *source);

#endif
