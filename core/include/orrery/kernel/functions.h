/* functions.h: exponentials, logarithms and their kin, for real.h. With floats on a CPU they have no branch or call, so
 * that loops vectorise, and err by a few roundings of the argument or the result. Results under 2e-38 become 0. */
#ifndef ORRERY_KERNEL_FUNCTIONS_H
#define ORRERY_KERNEL_FUNCTIONS_H

#if ORR_GPU || ORR_DOUBLE

#define orr_exp ORR_MATH(exp)
#define orr_log ORR_MATH(log)
#define orr_pow ORR_MATH(pow)
#define orr_tanh ORR_MATH(tanh)
#define orr_erf ORR_MATH(erf)
#define orr_erfc ORR_MATH(erfc)
#define orr_floor ORR_MATH(floor)

#else

typedef union {
  float value;
  uint32_t bits;
} orr_float_bits;

ORR_FUNCTION float orr_exp(float x) {
  const orr_float_bits doublings = {x * 1.44269504F + 0x1.8p23F}; /* rounds, and leaves the integer in the low bits */
  const float n = doublings.value - 0x1.8p23F, f = x - n * 0x1.62ep-1F - n * 0x1.0bfbe8p-15F;
  const float series = 0.5F + f * (0.166665772F + f * (0.0416668537F + f * (0.00836316213F + f * 0.001390129F)));
  orr_float_bits result = {1 + f * (1 + f * series)};
  result.bits += doublings.bits << 23;
  const float high = x > 88.72F ? INFINITY : x; /* or NaN */
  const float low = x < -86.9F ? 0 : result.value;
  return x <= 88.72F ? low : high;
}

ORR_FUNCTION float orr_log(float x) {
  /* x is 2^n m, with m from sqrt(1/2) to sqrt(2). */
  orr_float_bits m = {x};
  const uint32_t exponent = (m.bits - 0x3F3504F3U) & 0xFF800000U;
  m.bits -= exponent;
  const float n = (float)(int32_t)exponent * 0x1p-23F, u = (m.value - 1) / (m.value + 1), s = u * u;
  const float result = n * 0.693147181F + u * (2 + s * (2.0F / 3 + s * (2.0F / 5 + s * (2.0F / 7 + s * (2.0F / 9)))));
  const float low = x >= 0 ? -INFINITY : NAN, high = x < INFINITY ? result : x;
  return x >= 0x1p-126F ? high : low;
}

ORR_FUNCTION float orr_floor(float x) {
  const float magic = copysignf(0x1p23F, x), nearest = x + magic - magic;
  const float below = nearest - (nearest > x ? 1.0F : 0.0F);
  return fabsf(x) < 0x1p23F ? below : x;
}

ORR_FUNCTION float orr_pow(float base, float exponent) {
  const float size = orr_exp(exponent == 0 ? 0 : exponent * orr_log(fabsf(base)));
  const float odd = exponent - 2 * orr_floor(exponent / 2);
  const float unless_even = odd == 1 ? -size : NAN, if_negative = odd == 0 ? size : unless_even;
  return base < 0 ? if_negative : size;
}

ORR_FUNCTION float orr_tanh(float x) {
  const float s = x * x, upper = -0.0538454781F + s * (0.0210514717F + s * -0.00625292824F);
  const float near = x + x * s * (-0.333333118F + s * (0.133324869F + s * upper));
  const float far = copysignf(1 - 2 / (orr_exp(2 * fabsf(x)) + 1), x);
  return s < 0.3F ? near : far;
}

ORR_FUNCTION float orr_erfc(float x) {
  const float t = 2 / (2 + fabsf(x));
  const float upper = 0.413705588F + t * (-0.660590402F + t * (0.421636359F + t * (-0.120071641F + t * 0.0116845061F)));
  const float middle = 0.238904028F + t * (0.224260223F + t * (-0.0944224443F + t * upper));
  const float tail = orr_exp(-x * x) * t * (0.282065887F + t * (0.282827877F + t * middle));
  return x < 0 ? 2 - tail : tail;
}

ORR_FUNCTION float orr_erf(float x) {
  const float s = x * x, upper = -0.0268346245F + s * (0.00511434545F + s * -0.000674951255F);
  const float near = x * (1.12837917F + s * (-0.376126188F + s * (0.112833766F + s * upper)));
  const float far = copysignf(1 - orr_erfc(fabsf(x)), x);
  return s < 0.5625F ? near : far;
}

#endif

ORR_FUNCTION orr_real orr_sin(orr_real angle) {
  orr_real sine, cosine;
  orr_sincos(angle, &sine, &cosine);
  return sine;
}

ORR_FUNCTION orr_real orr_cos(orr_real angle) {
  orr_real sine, cosine;
  orr_sincos(angle, &sine, &cosine);
  return cosine;
}

#endif
