/* modifiers.c: the host's part of the ways to end a pair term. The kernel's is orr_modify_pair. */
#include "topology.h"

bool is_switch(int modifier) {
  return modifier == MODIFIER_POTENTIAL_SWITCH || modifier == MODIFIER_FORCE_SWITCH;
}

static bool changes_with_time(const term *pair) {
  const double times[] = {0.7, 1e9, NAN}, r = pair->range.cutoff;
  for (int64_t row = 0; pair->node && row < pair->table->count; row++) {
    double derived[MAX_COLUMNS];
    if (row_is_off(pair, row)) continue;
    derive_row(pair, term_row(pair, row), derived);
    const double at_start = term_at(pair, derived, r).energy;
    for (int k = 0; k < 3; k++)
      if (term_at_time(pair, derived, r, times[k]).energy != at_start) return true;
  }
  return false;
}

orr_status check_range(term *pair, orr_context *context) {
  pair_range *range = &pair->range;
  if (range->has_tail && !orr->system(context)->periodic)
    return refuse_term(pair, context, "dispersion_correction",
                       "the dispersion correction needs a periodic box, and this system has none; set "
                       "dispersion_correction: false");
  if (!is_switch(range->modifier) && !isnan(range->switch_distance))
    return refuse_term(pair, context, "switch_distance",
                       "switch_distance needs vdw_modifier: potential-switch or force-switch");
  if (isinf(range->cutoff)) range->modifier = MODIFIER_NONE;
  if (is_switch(range->modifier) && !(range->switch_distance < range->cutoff))
    return refuse_term(pair, context, isnan(range->switch_distance) ? "vdw_modifier" : "switch_distance",
                       "a switch needs a switch_distance below the cutoff of %g nm", range->cutoff);
  if ((range->has_tail || range->modifier == MODIFIER_FORCE_SWITCH) && changes_with_time(pair))
    return refuse_term(pair, context, "", "a term that changes with time can have no %s",
                       range->has_tail ? "tail; give it dispersion_correction: false"
                                       : "force switch; give it another vdw_modifier");
  return ORR_OK;
}

/* The force's slope comes from five points at and below the cutoff, since a table may end there. */
force_switch force_switch_of(const term *pair, const double *derived) {
  if (pair->range.modifier != MODIFIER_FORCE_SWITCH) return (force_switch){0, 0};
  const double cutoff = pair->range.cutoff, width = cutoff - pair->range.switch_distance, step = 1e-4 * cutoff;
  const double weights[] = {25.0 / 12, -4, 3, -4.0 / 3, 0.25}, force = -term_at(pair, derived, cutoff).slope;
  double slope = 0;
  for (int k = 0; k < 5; k++) slope -= weights[k] * term_at(pair, derived, cutoff - k * step).slope / step;
  return (force_switch){(slope * width - 3 * force) / (width * width),
                        (2 * force - slope * width) / (width * width * width)};
}

double integrate(double (*f)(const void *user, double x), const void *user, double from, double to, int panels) {
  enum { POINTS = 5 }; /* Gauss-Legendre */
  const double inner = sqrt(5 - 2 * sqrt(10.0 / 7)) / 3, inner_weight = (322 + 13 * sqrt(70)) / 900;
  const double outer = sqrt(5 + 2 * sqrt(10.0 / 7)) / 3, outer_weight = (322 - 13 * sqrt(70)) / 900;
  const double node[POINTS] = {-outer, -inner, 0, inner, outer};
  const double weight[POINTS] = {outer_weight, inner_weight, 128.0 / 225, inner_weight, outer_weight};
  const double width = (to - from) / panels;
  double sum = 0;
  for (int panel = 0; panel < panels; panel++)
    for (int k = 0; k < POINTS; k++) sum += weight[k] * f(user, from + width * (panel + (1 + node[k]) / 2));
  return sum * width / 2;
}

typedef struct {
  const term *pair;
  const double *derived;
  force_switch added;
} switched_row;

/* The work of the force switch's added force, from its start. */
static double work_of(force_switch added, double past) {
  return (added.quadratic / 3 + added.cubic / 4 * past) * past * past * past;
}

static double lost_to_switch(const void *user, double r) {
  const switched_row *row = user;
  const pair_range *range = &row->pair->range;
  const double past = r - range->switch_distance, x = past / (range->cutoff - range->switch_distance);
  if (range->modifier == MODIFIER_FORCE_SWITCH) return r * r * work_of(row->added, past);
  return r * r * term_at(row->pair, row->derived, r).energy * x * x * x * (10 + x * (6 * x - 15));
}

double energy_lost_inside(const term *pair, const double *derived) {
  const pair_range *range = &pair->range;
  const switched_row row = {pair, derived, force_switch_of(pair, derived)};
  double shift = range->modifier == MODIFIER_POTENTIAL_SWITCH ? 0 : term_at(pair, derived, range->cutoff).energy;
  if (!is_switch(range->modifier)) return shift * pow(range->cutoff, 3) / 3;
  shift -= work_of(row.added, range->cutoff - range->switch_distance);
  return shift * pow(range->cutoff, 3) / 3 + integrate(lost_to_switch, &row, range->switch_distance, range->cutoff, 4);
}
