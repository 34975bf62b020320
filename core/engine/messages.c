/* messages.c: errors and notes. */
#include "engine.h"

#include <stdarg.h>
#include <stdio.h>

static orr_status keep_first_error(orr_sim *sim, orr_status status, const char *place, const char *format,
                                   va_list values) {
  if (sim->status != ORR_OK) return sim->status;
  const int start = *place ? snprintf(sim->error, sizeof sim->error, "%s: ", place) : 0;
  vsnprintf(sim->error + start, sizeof sim->error - (size_t)start, format, values);
  return sim->status = status;
}

orr_status host_fail(orr_context *context, const char *format, ...) {
  va_list values;
  va_start(values, format);
  const orr_status status = keep_first_error(context->sim, ORR_FAILED, "", format, values);
  va_end(values);
  return status;
}

orr_status host_reject(orr_context *context, const char *key, const char *format, ...) {
  orr_sim *sim = context->sim;
  char place[400] = "";
  if (key) sim->services.locate(sim->services.user, context->origin, key, place, sizeof place);
  va_list values;
  va_start(values, format);
  const orr_status status = keep_first_error(sim, ORR_BAD_INPUT, place, format, values);
  va_end(values);
  return status;
}

void host_note(orr_context *context, const char *format, ...) {
  char line[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(line, sizeof line, format, values);
  va_end(values);
  context->sim->services.note(context->sim->services.user, line);
}

/* A few descriptions stay valid at once, so that one message can name several atoms. */
const char *host_describe_atom(orr_context *context, int atom) {
  orr_sim *sim = context->sim;
  const orr_system *system = &sim->system;
  if (atom < 0 || atom >= system->atom_count) return "an atom";
  char *text = sim->atom_descriptions[sim->next_description];
  sim->next_description = (sim->next_description + 1) % 4;
  if (system->atom_name && system->residue_name && system->residue)
    snprintf(text, sizeof sim->atom_descriptions[0], "atom %d (%s of %s %d)", atom + 1, system->atom_name[atom].text,
             system->residue_name[atom].text, orr_residue_number(system, atom));
  else
    snprintf(text, sizeof sim->atom_descriptions[0], "atom %d", atom + 1);
  return text;
}

const char *sim_error(const orr_sim *sim) {
  return sim->error;
}
