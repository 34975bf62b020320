/* curves.c: turns a file of energies into the spline that orr_curve reads. */
#include "items.h"

/* A curve's place is a float in mixed precision. */
enum { HEADER_WORDS = 4, MIN_POINTS = 4, MAX_POINTS = 100000, MAX_DATA = 1 << 24 };

typedef struct curve_file {
  const char *path;
  double place;
  struct curve_file *next;
} curve_file;

typedef struct {
  double x, energy, slope, pivot;
} knot;

static orr_status read_knots(csv_file *file, const char *x_name, const char *x_unit, knot *knots, int *count) {
  const int x_column = csv_column(file, x_name), energy_column = csv_column(file, "energy");
  if (energy_column < 0) return orr_text_reject(&file->text, "expected a column such as 'energy (kJ/mol)'");
  for (*count = 0;; ++*count) {
    bool has_row;
    ORR_TRY(csv_next(file, &has_row));
    if (!has_row) break;
    if (*count == MAX_POINTS) return orr_text_reject(&file->text, "a table may have at most %d points", MAX_POINTS);
    knot *next = knots + *count;
    ORR_TRY(csv_number(file, x_column, x_unit, &next->x));
    ORR_TRY(csv_number(file, energy_column, "kJ/mol", &next->energy));
    if (*count && next->x <= next[-1].x) return orr_text_reject(&file->text, "%s must rise from row to row", x_name);
  }
  return *count < MIN_POINTS ? orr_text_reject(&file->text, "a table needs at least %d points", MIN_POINTS) : ORR_OK;
}

static double chord(const knot *a, const knot *b) {
  return (b->energy - a->energy) / (b->x - a->x);
}

/* The slope at `end` of the cubic through it and the next three knots inward. */
static double end_slope(const knot *end, ptrdiff_t inward) {
  const knot *a = end, *b = a + inward, *c = b + inward, *d = c + inward;
  const double second = (chord(b, c) - chord(a, b)) / (c->x - a->x);
  const double third = ((chord(c, d) - chord(b, c)) / (d->x - b->x) - second) / (d->x - a->x);
  return chord(a, b) + (a->x - b->x) * (second + (a->x - c->x) * third);
}

/* The slopes that make the curvature continuous: a tridiagonal system, eliminated forward and solved backward. */
static void find_slopes(knot *knots, int count) {
  knots[0].slope = end_slope(knots, 1);
  knots[count - 1].slope = end_slope(knots + count - 1, -1);
  for (knot *at = knots + 1; at < knots + count - 1; at++) {
    const double before = at->x - at[-1].x, after = at[1].x - at->x;
    const double diagonal = 2 * (before + after) - after * at[-1].pivot;
    at->pivot = before / diagonal;
    at->slope = (3 * (after * chord(at - 1, at) + before * chord(at, at + 1)) - after * at[-1].slope) / diagonal;
  }
  for (knot *at = knots + count - 2; at > knots; at--) at->slope -= at->pivot * at[1].slope;
}

/* The cubic between two knots, in the fraction of the way from one to the other. */
static void join(const knot *a, const knot *b, double c[4]) {
  const double width = b->x - a->x, rise = b->energy - a->energy;
  c[0] = a->energy, c[1] = width * a->slope;
  c[2] = 3 * rise - width * (2 * a->slope + b->slope);
  c[3] = width * (a->slope + b->slope) - 2 * rise;
}

static knot between(const knot *a, double x) {
  double c[4];
  join(a, a + 1, c);
  const double width = a[1].x - a->x, u = (x - a->x) / width;
  return (knot){x, c[0] + u * (c[1] + u * (c[2] + u * c[3])), (c[1] + u * (2 * c[2] + 3 * u * c[3])) / width, 0};
}

/* Equal steps, as short as the shortest in the file. */
static int count_intervals(const knot *knots, int count) {
  double shortest = INFINITY;
  for (int k = 1; k < count; k++) shortest = fmin(shortest, knots[k].x - knots[k - 1].x);
  return (int)fmin(rint((knots[count - 1].x - knots[0].x) / shortest), MAX_POINTS);
}

static void write_curve(const knot *knots, int count, int intervals, double *words) {
  const double range = knots[count - 1].x - knots[0].x;
  words[0] = knots[0].x, words[1] = intervals / range, words[2] = intervals;
  knot from = knots[0];
  const knot *below = knots;
  for (int k = 0; k < intervals; k++) {
    const double x = knots[0].x + range * (k + 1) / intervals;
    while (below + 2 < knots + count && below[1].x < x) below++;
    const knot to = between(below, x);
    join(&from, &to, words + HEADER_WORDS + 4 * (ptrdiff_t)k);
    from = to;
  }
}

static double *extend_data(item *of, int64_t words) {
  double *longer = orr->allocate(of->context, (size_t)(of->data_count + words), sizeof *longer);
  if (of->data) memcpy(longer, of->data, (size_t)of->data_count * sizeof *longer);
  orr->release(of->context, of->data);
  of->data = longer;
  of->data_count += words;
  return longer + of->data_count - words;
}

static orr_status add_curve(item *of, csv_file *file, const char *x_name, const char *x_unit, knot *knots,
                            double *place) {
  int count = 0;
  ORR_TRY(read_knots(file, x_name, x_unit, knots, &count));
  const double cutoff = of->term->range.cutoff, last = knots[count - 1].x;
  if (of->term->form->geometry == ORR_ON_PAIRS && last < cutoff * (1 - 1e-9))
    return orr_text_reject(&file->text,
                           "the table ends at %g nm, short of the cutoff; extend it, or give the term "
                           "cutoff: %g nm",
                           last, last);
  find_slopes(knots, count);
  const int intervals = count_intervals(knots, count), words = HEADER_WORDS + 4 * intervals;
  if (!of->data) extend_data(of, HEADER_WORDS + 4)[2] = 1; /* a parameter of 0 names a curve that is zero */
  if (of->data_count + words > MAX_DATA)
    return orr_text_reject(&file->text, "the tables of one term may have at most %d points in all", MAX_DATA / 4);
  *place = (double)of->data_count;
  write_curve(knots, count, intervals, extend_data(of, words));
  return ORR_OK;
}

orr_status read_curve(item *of, const char *path, double *place) {
  for (const curve_file *known = of->curves; known; known = known->next)
    if (!strcmp(known->path, path)) {
      *place = known->place;
      return ORR_OK;
    }
  const orr_geometry geometry = of->term->form->geometry;
  const char *x_name = geometry == ORR_ON_ANGLES ? "theta" : geometry == ORR_ON_DIHEDRALS ? "phi" : "r";
  csv_file file;
  ORR_TRY(csv_open(&file, of->context, path, (const char *const[]){x_name, NULL}));
  knot *knots = orr->allocate(of->context, MAX_POINTS, sizeof *knots);
  ORR_TRY(add_curve(of, &file, x_name, geometry >= ORR_ON_ANGLES ? "rad" : "nm", knots, place));
  orr->release(of->context, knots);
  csv_close(&file);
  curve_file *added = orr->allocate(of->context, 1, sizeof *added);
  *added = (curve_file){lasting_text(of->context, "%s", path), *place, of->curves};
  of->curves = added;
  return ORR_OK;
}
