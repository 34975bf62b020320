/* fft_gpu.h: Fourier transforms of many short lines by one block of a GPU. A length is split into two factors of at
 * most 16; each is transformed in a thread's registers, and the two meet in shared memory. */

ORR_FUNCTION mesh_amplitude amplitude_of(orr_real real, orr_real imaginary) {
  return mesh_amplitude{real, imaginary};
}

/* a times e^(sign i angle), given the angle's cosine and sine. */
template <int sign> ORR_FUNCTION mesh_amplitude rotated(mesh_amplitude a, orr_real cosine, orr_real sine) {
  return amplitude_of(a.real * cosine - a.imaginary * (sign * sine), a.imaginary * cosine + a.real * (sign * sine));
}

/* The cosine (first_power 0) or sine (1) of an angle of up to 2 pi, for the compiler to work out. */
constexpr __device__ double taylor_wave(double angle, int first_power) {
  double term = first_power ? angle : 1, sum = 0;
  for (int power = first_power; power < 60; power += 2)
    sum += term, term *= -angle * angle / ((power + 1) * (power + 2));
  return sum;
}

/* a times e^(sign 2 pi i k / n). Quarter turns cost nothing. */
template <int sign, int k, int n> ORR_FUNCTION mesh_amplitude turned(mesh_amplitude a) {
  if constexpr (k % n == 0)
    return a;
  else if constexpr (4 * k % n == 0)
    return turned<sign, 4 * k / n - 1, 4>(amplitude_of(-sign * a.imaginary, sign * a.real));
  else {
    constexpr orr_real cosine = (orr_real)taylor_wave(2 * ORR_PI * (k % n) / n, 0);
    constexpr orr_real sine = (orr_real)taylor_wave(2 * ORR_PI * (k % n) / n, 1);
    return rotated<sign>(a, cosine, sine);
  }
}

template <int value> struct known { static constexpr int is = value; };

/* Calls visit(known<k>()) for k from 0 up to `count`. */
template <int count, class Visit> ORR_FUNCTION void for_known(Visit visit) {
  if constexpr (count > 0) for_known<count - 1>(visit), visit(known<count - 1>());
}

/* The transform of in[0], in[stride], ... by decimation in time. */
template <int sign, int n, int stride = 1>
ORR_FUNCTION void transform_in_registers(const mesh_amplitude *in, mesh_amplitude *out) {
  if constexpr (n == 1) {
    out[0] = in[0];
  } else {
    constexpr int radix = n % 2 == 0 ? 2 : n % 3 == 0 ? 3 : 5, rest = n / radix;
    mesh_amplitude parts[radix][rest];
    for_known<radix>(
        [&](auto j) { transform_in_registers<sign, rest, stride * radix>(in + j.is * stride, parts[j.is]); });
    for_known<n>([&](auto known_k) {
      constexpr int k = decltype(known_k)::is;
      out[k] = parts[0][k % rest];
      for_known<radix - 1>([&](auto before) {
        constexpr int j = decltype(before)::is + 1;
        const mesh_amplitude part =
            turned<sign, j *(k / rest), radix>(turned<sign, j *(k % rest), n>(parts[j][k % rest]));
        out[k] = amplitude_of(out[k].real + part.real, out[k].imaginary + part.imaginary);
      });
    });
  }
}

/* The lesser of the two most even factors of n. */
constexpr __device__ int lesser_factor(int n) {
  int best = 1;
  for (int factor = 2; factor * factor <= n; factor++) best = n % factor ? best : factor;
  return best;
}

/* The n roots of unity, for transform_lines. */
template <int n> ORR_FUNCTION void fill_roots(mesh_amplitude *roots) {
  for (int k = (int)threadIdx.x; k < n; k += (int)blockDim.x)
    ORR_MATH(sincospi)((orr_real)(2 * k) / n, &roots[k].imaginary, &roots[k].real);
}

/* Transforms `lines` lines of n values, from load(line, index) to store(line, index, value). Neighboring threads take
 * neighboring lines. Every load is done before any store. `scratch` holds n * lines values. */
template <int sign, int n, int lines, class Load, class Store>
ORR_FUNCTION void transform_lines(const mesh_amplitude *roots, mesh_amplitude *scratch, Load load, Store store) {
  constexpr int first = lesser_factor(n), second = n / first;
  for (int item = (int)threadIdx.x; item < lines * second; item += (int)blockDim.x) {
    mesh_amplitude in[first], out[first];
    ORR_UNROLLED (int k = 0; k < first; k++) in[k] = load(item % lines, item / lines + second * k);
    transform_in_registers<sign, first>(in, out);
    ORR_UNROLLED (int k = 0; k < first; k++) scratch[k * second * lines + item] = out[k];
  }
  __syncthreads();
  for (int item = (int)threadIdx.x; item < lines * first; item += (int)blockDim.x) {
    const int line = item % lines, low = item / lines;
    mesh_amplitude in[second], out[second];
    ORR_UNROLLED (int k = 0; k < second; k++) {
      in[k] = scratch[(low * second + k) * lines + line];
      if (k > 0) in[k] = rotated<sign>(in[k], roots[low * k].real, roots[low * k].imaginary);
    }
    transform_in_registers<sign, second>(in, out);
    ORR_UNROLLED (int k = 0; k < second; k++) store(line, low + first * k, out[k]);
  }
}
