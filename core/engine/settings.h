/* settings.h: the host functions that read a run's settings and pick atoms. */
#ifndef CORE_ENGINE_SETTINGS_H
#define CORE_ENGINE_SETTINGS_H

#include <orrery/host.h>

orr_status host_read_value(orr_context *context, const orr_node *value, const orr_parameter *row, void *field);
orr_status host_read_keys(orr_context *context, const orr_node *mapping, const orr_parameter *table, void *target);
orr_status host_check_keys(orr_context *context, const orr_node *mapping, const orr_parameter *const *tables);
orr_status host_reject_at(orr_context *context, const orr_node *value, const char *format, ...) ORR_PRINTF(3);
const char *host_convert(orr_context *context, const char *text, const char *unit, double *value);
const char *host_advise(orr_context *context, const char *wrong, const char *names);
orr_status host_select(orr_context *context, const char *text, orr_selection *selection);
orr_status host_read_coordinates(orr_context *context, const char *path, double (*position)[3], double box[3][3]);

#endif
