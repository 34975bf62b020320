/* units.c: parsing and converting units. */
#include "config/units.h"

#include "config/spelling.h"

#include <ctype.h>
#include <math.h>
#include <orrery/constants.h>
#include <stdlib.h>
#include <string.h>

/* The mole is a dimension, so that "kJ" alone is not taken for kJ/mol. */
enum { LENGTH, TIME, MASS, MOLE, CHARGE, TEMPERATURE, ANGLE, DIMENSION_COUNT };
enum { MAX_POWER = 24, MAX_BRACKETS = 8 };

/* Scales are long doubles, so that "9 Å" and "0.9 nm" round to one double. */
typedef struct {
  long double scale; /* in nm, ps, u, mol, e, K and rad */
  int powers[DIMENSION_COUNT];
  int pressure_power; /* pressure's internal unit, the bar, is not made of the others */
} unit_value;

#define BAR (1 / (long double)ORR_BAR_PER_PRESSURE)
#define ELECTRON_VOLT 96.4853321233100184L
#define ENERGY [MASS] = 1, [LENGTH] = 2, [TIME] = -2
#define FORCE [MASS] = 1, [LENGTH] = 1, [TIME] = -2
#define PRESSURE [MASS] = 1, [LENGTH] = -1, [TIME] = -2

static const struct {
  const char *name;
  unit_value value;
} known_units[] = {
    {"nm", {1, {[LENGTH] = 1}, 0}},
    {"\u00c5", {0.1L, {[LENGTH] = 1}, 0}},
    {"\u212b", {0.1L, {[LENGTH] = 1}, 0}},
    {"A", {0.1L, {[LENGTH] = 1}, 0}},
    {"angstrom", {0.1L, {[LENGTH] = 1}, 0}},
    {"pm", {1e-3L, {[LENGTH] = 1}, 0}},
    {"cm", {1e7L, {[LENGTH] = 1}, 0}},
    {"m", {1e9L, {[LENGTH] = 1}, 0}},
    {"mL", {1e21L, {[LENGTH] = 3}, 0}},
    {"L", {1e24L, {[LENGTH] = 3}, 0}},
    {"fs", {1e-3L, {[TIME] = 1}, 0}},
    {"ps", {1, {[TIME] = 1}, 0}},
    {"ns", {1e3L, {[TIME] = 1}, 0}},
    {"us", {1e6L, {[TIME] = 1}, 0}},
    {"\u00b5s", {1e6L, {[TIME] = 1}, 0}},
    {"\u03bcs", {1e6L, {[TIME] = 1}, 0}},
    {"ms", {1e9L, {[TIME] = 1}, 0}},
    {"kJ", {1, {ENERGY, [MOLE] = 1}, 0}},
    {"J", {1e-3L, {ENERGY, [MOLE] = 1}, 0}},
    {"kcal", {4.184L, {ENERGY, [MOLE] = 1}, 0}},
    {"eV", {ELECTRON_VOLT, {ENERGY}, 0}},
    {"mol", {1, {[MOLE] = 1}, 0}},
    {"M", {1e-24L, {[MOLE] = 1, [LENGTH] = -3}, 0}},
    {"mM", {1e-27L, {[MOLE] = 1, [LENGTH] = -3}, 0}},
    {"u", {1, {[MASS] = 1}, 0}},
    {"amu", {1, {[MASS] = 1}, 0}},
    {"Da", {1, {[MASS] = 1}, 0}},
    {"g", {1, {[MASS] = 1, [MOLE] = 1}, 0}},
    {"kg", {1e3L, {[MASS] = 1, [MOLE] = 1}, 0}},
    {"e", {1, {[CHARGE] = 1}, 0}},
    {"V", {ELECTRON_VOLT, {ENERGY, [CHARGE] = -1}, 0}},
    {"mV", {1e-3L * ELECTRON_VOLT, {ENERGY, [CHARGE] = -1}, 0}},
    {"K", {1, {[TEMPERATURE] = 1}, 0}},
    {"bar", {BAR, {PRESSURE}, 1}},
    {"atm", {1.01325L * BAR, {PRESSURE}, 1}},
    {"Pa", {1e-5L * BAR, {PRESSURE}, 1}},
    {"kPa", {1e-2L * BAR, {PRESSURE}, 1}},
    {"MPa", {10 * BAR, {PRESSURE}, 1}},
    {"GPa", {1e4L * BAR, {PRESSURE}, 1}},
    {"mN", {1e10L * BAR, {FORCE}, 0}},
    {"dyn", {1e8L * BAR, {FORCE}, 0}},
    {"rad", {1, {[ANGLE] = 1}, 0}},
    {"deg", {M_PIl / 180, {[ANGLE] = 1}, 0}},
    {"\u00b0", {M_PIl / 180, {[ANGLE] = 1}, 0}},
};

static const char *skip_blanks(const char *text) {
  return text + strspn(text, " \t\r\n");
}

static size_t name_length(const char *text) {
  size_t length = 0;
  while (isalpha((unsigned char)text[length]) || (unsigned char)text[length] > 127) length++;
  return length;
}

static bool read_product(const char **text, unit_value *product, int depth);

/* The readers move `text` past what they read, or leave it at the fault. */
static bool read_factor(const char **text, unit_value *factor, int depth) {
  if (**text == '(') {
    ++*text;
    if (depth == MAX_BRACKETS || !read_product(text, factor, depth + 1) || **text != ')') return false;
    ++*text;
    return true;
  }
  const size_t length = name_length(*text);
  for (size_t i = 0; i < COUNT_OF(known_units); i++)
    if (strlen(known_units[i].name) == length && memcmp(known_units[i].name, *text, length) == 0) {
      *factor = known_units[i].value;
      *text += length;
      return true;
    }
  return false;
}

static bool read_power(const char **text, int *power) {
  *power = 1;
  if (**text != '^') return true;
  char *end;
  const long written = strtol(*text + 1, &end, 10);
  if (end == *text + 1 || written < -MAX_POWER || written > MAX_POWER) return false;
  *power = (int)written;
  *text = end;
  return true;
}

static bool multiply(unit_value *product, const unit_value *factor, int power) {
  product->scale *= powl(factor->scale, power);
  product->pressure_power += power * factor->pressure_power;
  bool in_range = abs(product->pressure_power) <= MAX_POWER;
  for (int k = 0; k < DIMENSION_COUNT; k++) {
    product->powers[k] += power * factor->powers[k];
    in_range &= abs(product->powers[k]) <= MAX_POWER * MAX_POWER;
  }
  return in_range;
}

/* A slash divides by the one factor after it. */
static bool read_product(const char **text, unit_value *product, int depth) {
  *product = (unit_value){.scale = 1};
  for (*text = skip_blanks(*text); **text && **text != ')'; *text = skip_blanks(*text)) {
    const int sign = **text == '/' ? -1 : 1;
    if (**text == '/' || **text == '*') *text = skip_blanks(*text + 1);
    unit_value factor;
    int power;
    if (!read_factor(text, &factor, depth) || !read_power(text, &power)) return false;
    if (!multiply(product, &factor, sign * power)) return false;
  }
  return true;
}

/* Returns NULL, or the part that it cannot read. */
static const char *read_unit(const char *text, unit_value *unit) {
  if (text[0] == '1' && text[1] == '/') text++;
  return read_product(&text, unit, 0) && !*text ? NULL : text;
}

const char *units_split(const char *text, long double *number) {
  text = skip_blanks(text);
  char *end;
  *number = strtold(text, &end);
  const bool is_decimal = end > text && strspn(text, "+-.0123456789eE") >= (size_t)(end - text);
  return is_decimal && isfinite((double)*number) ? skip_blanks(end) : NULL;
}

/* The named units that convert to `unit`, or NULL if that is made of several. With no `unit`, all of them. */
static const char *units_like(workspace *work, const char *unit) {
  unit_value wanted;
  if (unit && (unit[name_length(unit)] || read_unit(unit, &wanted))) return NULL;
  const char *names = NULL;
  for (size_t i = 0; i < COUNT_OF(known_units); i++)
    if (!unit || memcmp(known_units[i].value.powers, wanted.powers, sizeof wanted.powers) == 0)
      names = workspace_join(work, names, known_units[i].name);
  return names;
}

static const char *explain_unit(workspace *work, const char *text, const char *fault, const char *unit) {
  const char *name = workspace_format(work, "%.*s", (int)name_length(fault), fault);
  if (!*name) return workspace_format(work, "cannot read '%s'; write numbers and units like 2.5 kJ/mol/nm^2", text);
  const char *names = units_like(work, unit) ?: units_like(work, NULL);
  return workspace_format(work, "unknown unit '%s'; %s", name, spelling_advice(work, name, names));
}

bool units_are_any(const char *unit) {
  return unit && strcmp(unit, ORR_ANY_UNIT) == 0;
}

static unit_value internal_unit_like(unit_value unit) {
  unit.scale = powl(BAR, unit.pressure_power);
  return unit;
}

const char *units_convert(workspace *work, const char *text, const char *unit, double *value) {
  long double number;
  const char *given = units_split(text, &number);
  if (!given) return workspace_format(work, "'%s' is not a finite number%s", text, unit ? " with a unit" : "");
  if (!unit && *given) return workspace_format(work, "'%s' must be a plain number, with no unit", text);
  const bool is_any = units_are_any(unit);
  if (unit && !is_any && !*given)
    return workspace_format(work, "the bare number %s needs a unit, such as %s", text, units_like(work, unit) ?: unit);
  unit_value from, to;
  const char *fault = read_unit(given, &from);
  if (fault) return explain_unit(work, text, fault, unit);
  if (is_any && from.powers[MOLE])
    return workspace_format(work, "'%s' does not convert to nm, ps, kJ/mol, u, e, K, bar and rad", text);
  if (is_any)
    to = internal_unit_like(from);
  else if (read_unit(unit ? unit : "", &to))
    return workspace_format(work, "the plugin asks for an unknown unit, %s", unit);
  if (memcmp(from.powers, to.powers, sizeof to.powers) != 0)
    return workspace_format(work, "'%s' has the wrong unit: it does not convert to %s", text, unit);
  *value = (double)(number * (from.scale / to.scale));
  return isfinite(*value) ? NULL : workspace_format(work, "'%s' is too large", text);
}

double units_per_internal(const char *unit) {
  unit_value value;
  if (read_unit(unit ? unit : "", &value)) return NAN;
  return value.powers[MOLE] ? 1 : (double)(internal_unit_like(value).scale / value.scale);
}

const char *units_format(workspace *work, double value, const char *unit) {
  const char *text = NULL;
  for (int digits = 15; digits <= 17 && !(text && strtod(text, NULL) == value); digits++)
    text = workspace_format(work, "%.*g", digits, value);
  return unit ? workspace_format(work, "%s %s", text, unit) : text;
}

double units_wall_seconds(const char *text) {
  static const struct {
    const char *name;
    double seconds;
  } clock_units[] = {{"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  long double number = 0;
  const char *unit = units_split(text, &number);
  for (size_t i = 0; unit && i < COUNT_OF(clock_units); i++)
    if (strcmp(unit, clock_units[i].name) == 0) return (double)number * clock_units[i].seconds;
  return NAN;
}
