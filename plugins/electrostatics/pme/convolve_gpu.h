/* convolve_gpu.h: from charges to potential in three kernels, for a mesh whose yz planes fit in a GPU's shared memory.
 * A library needs eight or more, and at these sizes their launches are most of the cost.
 *
 * Two real rows go through the z transform as the parts of one complex row. */

#define PLANE_FORWARD_FIELDS(X)            \
  MESH_SIZE_FIELDS(X)                      \
  X(CONSTANT, orr_real, mesh_charge_scale) \
  X(WRITES, orr_fixed, charge_mesh)        \
  X(WRITES, mesh_amplitude, spectrum)
#define CONVOLVE_FIELDS(X)            \
  MESH_SIZE_FIELDS(X)                 \
  X(CONSTANT, int32_t, keeps_charges) \
  X(READS, orr_real, influence)       \
  X(WRITES, mesh_amplitude, spectrum) \
  X(WRITES, mesh_amplitude, charge_spectrum)
#define PLANE_BACK_FIELDS(X) MESH_SIZE_FIELDS(X) X(READS, mesh_amplitude, spectrum) X(WRITES, orr_real, potential_mesh)

#if !ORR_GPU
ORR_GPU_ONLY_OP(transform_planes, PLANE_FORWARD_FIELDS)
ORR_GPU_ONLY_OP(convolve_lines, CONVOLVE_FIELDS)
ORR_GPU_ONLY_OP(restore_planes, PLANE_BACK_FIELDS)
#elif defined(ORR_CONSTANT_mesh_x)

#include "fft_gpu.h"

enum {
  SIZE_X = ORR_CONSTANT_mesh_x,
  SIZE_Y = ORR_CONSTANT_mesh_y,
  SIZE_Z = ORR_CONSTANT_mesh_z,
  ROW_PAIRS = SIZE_Y / 2,
  MODES_Z = SIZE_Z / 2 + 1,
  PLANE_MODES = SIZE_Y * MODES_Z,
  PITCH = ROW_PAIRS | 1,
};

typedef struct {
  mesh_amplitude plane[2 * MODES_Z * PITCH], scratch[2 * MODES_Z * PITCH], roots_y[SIZE_Y], roots_z[SIZE_Z];
} plane_memory;

/* Calls visit(index in the mesh of a point in an even row, its place in plane_memory.plane). */
template <class Visit> ORR_FUNCTION void each_point_pair(Visit visit) {
#pragma unroll 4
  for (int item = (int)threadIdx.x; item < ROW_PAIRS * SIZE_Z; item += (int)blockDim.x)
    visit(((int)blockIdx.x * SIZE_Y + item / SIZE_Z * 2) * SIZE_Z + item % SIZE_Z,
          item % SIZE_Z * PITCH + item / SIZE_Z);
}

#ifdef ORR_RUNS_transform_planes
/* A block for each x. It also clears the charges for the next step. */
ORR_KERNEL_OP(transform_planes, PLANE_FORWARD_FIELDS) {
  plane_memory *memory = (plane_memory *)orr_shared_memory();
  mesh_amplitude *plane = memory->plane, *spectrum = args->spectrum + blockIdx.x * PLANE_MODES;
  const orr_real scale = ORR_R(0.5) / args->mesh_charge_scale; /* the half belongs to parting the two rows */
  each_point_pair([&](int point, int place) {
    plane[place] =
        amplitude_of(scale * (orr_real)args->charge_mesh[point], scale * (orr_real)args->charge_mesh[point + SIZE_Z]);
  });
  fill_roots<SIZE_Y>(memory->roots_y), fill_roots<SIZE_Z>(memory->roots_z);
  each_point_pair([&](int point, int) { args->charge_mesh[point] = args->charge_mesh[point + SIZE_Z] = 0; });
  __syncthreads();
  transform_lines<-1, SIZE_Z, ROW_PAIRS>(
      memory->roots_z, memory->scratch, [&](int pair, int z) { return plane[z * PITCH + pair]; },
      [&](int pair, int z, mesh_amplitude value) { plane[z * PITCH + pair] = value; });
  __syncthreads();
  transform_lines<-1, SIZE_Y, MODES_Z>(
      memory->roots_y, memory->scratch,
      [&](int z, int y) {
        const mesh_amplitude a = plane[z * PITCH + y / 2], b = plane[(z ? SIZE_Z - z : 0) * PITCH + y / 2];
        return y % 2 ? amplitude_of(a.imaginary + b.imaginary, b.real - a.real)
                     : amplitude_of(a.real + b.real, a.imaginary - b.imaginary);
      },
      [&](int z, int y, mesh_amplitude value) { spectrum[y * MODES_Z + z] = value; });
}
#endif

#ifdef ORR_RUNS_convolve_lines
/* Along x: there, times the influence function, and back. The units are lines. */
ORR_KERNEL_OP(convolve_lines, CONVOLVE_FIELDS) {
  enum { LINES = MESH_LINES_PER_BLOCK };
  mesh_amplitude *values = (mesh_amplitude *)orr_shared_memory(), *scratch = values + SIZE_X * LINES;
  mesh_amplitude *roots = scratch + SIZE_X * LINES;
  const int first = (int)blockIdx.x * LINES, lines = orr_min_int(LINES, PLANE_MODES - first);
  const auto mode = [&](int line, int x) { return x * PLANE_MODES + first + orr_min_int(line, lines - 1); };
#pragma unroll 4
  for (int item = (int)threadIdx.x; item < SIZE_X * LINES; item += (int)blockDim.x) {
    values[item] = args->spectrum[mode(item % LINES, item / LINES)];
    ((orr_real *)(roots + SIZE_X))[item] = args->influence[mode(item % LINES, item / LINES)];
  }
  fill_roots<SIZE_X>(roots);
  __syncthreads();
  const auto kept = [&](int line, int x) { return values[x * LINES + line]; };
  transform_lines<-1, SIZE_X, LINES>(roots, scratch, kept, [&](int line, int x, mesh_amplitude value) {
    if (args->keeps_charges && line < lines) args->charge_spectrum[mode(line, x)] = value;
    values[x * LINES + line] = mesh_scaled(((const orr_real *)(roots + SIZE_X))[x * LINES + line], value);
  });
  __syncthreads();
  transform_lines<1, SIZE_X, LINES>(roots, scratch, kept, [&](int line, int x, mesh_amplitude value) {
    if (line < lines) args->spectrum[mode(line, x)] = value;
  });
}
#endif

#ifdef ORR_RUNS_restore_planes
ORR_KERNEL_OP(restore_planes, PLANE_BACK_FIELDS) {
  plane_memory *memory = (plane_memory *)orr_shared_memory();
  mesh_amplitude *plane = memory->plane;
  const mesh_amplitude *spectrum = args->spectrum + blockIdx.x * PLANE_MODES;
  fill_roots<SIZE_Y>(memory->roots_y), fill_roots<SIZE_Z>(memory->roots_z);
  transform_lines<1, SIZE_Y, MODES_Z>(
      memory->roots_y, memory->scratch, [&](int z, int y) { return spectrum[y * MODES_Z + z]; },
      [&](int z, int y, mesh_amplitude value) { plane[(y % 2 * MODES_Z + z) * PITCH + y / 2] = value; });
  __syncthreads();
  transform_lines<1, SIZE_Z, ROW_PAIRS>(
      memory->roots_z, memory->scratch,
      [&](int pair, int z) {
        const int stored = z < MODES_Z ? z : SIZE_Z - z;
        const mesh_amplitude even = plane[stored * PITCH + pair], odd = plane[(MODES_Z + stored) * PITCH + pair];
        return z < MODES_Z ? amplitude_of(even.real - odd.imaginary, even.imaginary + odd.real)
                           : amplitude_of(even.real + odd.imaginary, odd.real - even.imaginary);
      },
      [&](int pair, int z, mesh_amplitude value) { plane[z * PITCH + pair] = value; });
  __syncthreads();
  each_point_pair([&](int point, int place) {
    args->potential_mesh[point] = plane[place].real, args->potential_mesh[point + SIZE_Z] = plane[place].imaginary;
  });
}
#endif

#endif
