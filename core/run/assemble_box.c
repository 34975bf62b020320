/* assemble_box.c: the key system.box. */
#include "config/fill.h"
#include "run/assemble.h"

#include <math.h>
#include <string.h>

static const orr_parameter length_row = {.type = ORR_NUMBER, .unit = "nm", .above = "0 nm"};
static const orr_parameter angle_row = {.type = ORR_NUMBER, .unit = "rad", .above = "0 deg", .at_most = "180 deg"};
static const orr_parameter component_row = {.type = ORR_NUMBER, .unit = "nm"};

static orr_status read_vectors(workspace *work, const node *value, double box[3][3]) {
  int row = 0;
  EACH_CHILD(vector, value) {
    if (vector->kind != NODE_LIST || vector->count != 3) return node_reject(work, vector, "expected three lengths");
    double *component = box[row++];
    EACH_CHILD(item, vector) ORR_TRY(fill_value(work, &component_row, item, NAN, component++));
  }
  if (box[0][1] == 0 && box[0][2] == 0 && box[1][2] == 0 && box[0][0] > 0 && box[1][1] > 0 && box[2][2] > 0)
    return ORR_OK;
  return node_reject(work, value, "a must lie along +x, b in the xy plane toward +y, and c must point toward +z");
}

/* Exactly zero at a right angle. */
static double cosine(double angle) {
  return fabs(cos(angle)) < 1e-14 ? 0 : cos(angle);
}

static orr_status read_edges(workspace *work, const node *value, double box[3][3]) {
  double cell[6] = {0, 0, 0, M_PI_2, M_PI_2, M_PI_2};
  int index = 0;
  EACH_CHILD(item, value) {
    ORR_TRY(fill_value(work, index < 3 ? &length_row : &angle_row, item, NAN, &cell[index]));
    index++;
  }
  const double cos_alpha = cosine(cell[3]), cos_beta = cosine(cell[4]), cos_gamma = cosine(cell[5]);
  const double sin_gamma = sin(cell[5]), c_y = (cos_alpha - cos_beta * cos_gamma) / sin_gamma;
  const double c_z_squared = 1 - cos_beta * cos_beta - c_y * c_y;
  if (!(c_z_squared * sin_gamma * sin_gamma > 1e-12)) return node_reject(work, value, "these angles enclose no volume");
  const double directions[3][3] = {{1, 0, 0}, {cos_gamma, sin_gamma, 0}, {cos_beta, c_y, sqrt(c_z_squared)}};
  for (int row = 0; row < 3; row++)
    for (int k = 0; k < 3; k++) box[row][k] = cell[row] * directions[row][k];
  return ORR_OK;
}

orr_status assemble_box(workspace *work, node *value, orr_system *system) {
  memset(system->box, 0, sizeof system->box);
  system->periodic = !node_is(value, "none");
  if (!system->periodic) return ORR_OK;
  if (value->kind != NODE_LIST || (value->count != 3 && value->count != 6))
    return node_reject(work, value, "expected three lengths, three lengths and three angles, three vectors, or none");
  const bool has_vectors = value->count == 3 && value->first->kind == NODE_LIST;
  return has_vectors ? read_vectors(work, value, system->box) : read_edges(work, value, system->box);
}
