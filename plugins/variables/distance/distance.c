/* distance.c: the distance between two points, or a part of it. */
#include <orrery/kernel/variable.h>

#define FIELDS(X) ORR_POINTS_FIELDS(X) X(CONSTANT, int32_t, axes)
ORR_POINTS_FUNCTION(2, FIELDS) {
  const orr_vec link = chain.link[0], zero = orr_vector(0, 0, 0);
  const orr_vec used = orr_vector(args->axes & 1 ? 1 : 0, args->axes & 2 ? 1 : 0, args->axes & 4 ? 1 : 0);
  if (!(args->axes & (args->axes - 1))) return orr_coordinate_of(orr_dot(used, link), used, zero, zero);
  return orr_measure_distance(orr_vector(used.x * link.x, used.y * link.y, used.z * link.z));
}

#if ORR_HOST
typedef struct {
  orr_variable head;
  int component;
  orr_binding with[2];
} distance;

static const orr_parameter parameters[] = {
    ORR_POINTS_KEY(ORR_POINTS_HELP),
    {"component", ORR_CHOICE, offsetof(distance, component), .fallback = "xyz",
     .choices = "xyz | xy | xz | yz | x | y | z",
     .help =
         "The axes that count. Along one alone, it is the second point's coordinate less the first's, with its sign"},
    {0}};

static orr_status prepare(void *instance, orr_context *context) {
  static const unsigned axes[] = {7, 3, 5, 6, 1, 2, 4};
  distance *self = instance;
  const orr_variables *all = orr->extension(context, ORR_VARIABLES);
  if (self->component && all->biases && !orr->system(context)->periodic)
    orr_publish(context, "external_forces", 1); /* a torque, so net rotation must stay */
  self->head.unused_axes = 7 - axes[self->component];
  self->with[0] = (orr_binding){"axes", .number = axes[self->component]};
  self->head.base.with = self->with;
  return ORR_OK;
}

static const orr_variable_form form = {.unit = "nm", .points = 2};

ORR_PLUGIN(.kind = ORR_VARIABLE, .name = "distance",
           .summary = "The distance between two points, or its part in a plane or along an axis",
           .parameters = parameters, .size = sizeof(distance), .interface = &form, .prepare = prepare,
           .repair = orr_refuse_far_points);
#endif
