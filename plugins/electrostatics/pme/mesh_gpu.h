/* mesh_gpu.h: spreading and gathering on a GPU. A block's atoms lie close together, so it works on a tile of the mesh
 * in shared memory; if they do not, it works on the mesh itself. An atom has one lane or, where a small system leaves
 * the GPU idle, several that share out its x planes. */
#include <orrery/kernel/warp.h>

#ifdef ORR_CONSTANT_mesh_support

enum {
  SUPPORT = ORR_CONSTANT_mesh_support,
  LANES = ORR_CONSTANT_mesh_lanes,
  PLANES = (SUPPORT + LANES - 1) / LANES, /* for each lane */
  BLOCK_ATOMS = MESH_THREADS / LANES,
  TILE_POINTS = (SUPPORT > 4 ? 2 : 1) * (BLOCK_ATOMS > 32 ? 2560 : 1536),
};

ORR_FUNCTION constexpr int mesh_size(int axis) {
  return axis == 0 ? ORR_CONSTANT_mesh_x : axis == 1 ? ORR_CONSTANT_mesh_y : ORR_CONSTANT_mesh_z;
}

/* The index in the mesh of a point that may lie past its upper faces. */
ORR_FUNCTION int mesh_index(uint32_t x, uint32_t y, uint32_t z) {
  return (int)((x % mesh_size(0) * mesh_size(1) + y % mesh_size(1)) * mesh_size(2) + z % mesh_size(2));
}

typedef struct {
  int low[3], size[3];
  int row, plane; /* strides; odd, to spread a warp over the banks */
  bool fits;
} mesh_tile;

typedef struct {
  int slot;
  orr_real charge;
  int first[3]; /* counted from the tile's corner */
  orr_real phase[3];
} mesh_stencil;

ORR_FUNCTION orr_site site_or_none(const orr_site *sites, int slot, int count) {
  const orr_site none = {0, 0, 0, 0};
  return slot < count ? orr_load(sites + slot) : none;
}

ORR_FUNCTION orr_unsigned ticks_on(orr_site site, int axis) {
  return axis == 0 ? site.x : axis == 1 ? site.y : site.z;
}

/* Each warp finds the block's extent for itself, which spares a barrier. Points are unwrapped about the block's first
 * atom, in the box one above the mesh's own so that none is negative. */
ORR_FUNCTION mesh_tile place_tile(const orr_site *sites, int count, mesh_stencil *stencil) {
  const int first_slot = (int)blockIdx.x * BLOCK_ATOMS;
  stencil->slot = first_slot + (int)threadIdx.x / LANES;
  const orr_site anchor = orr_load(sites + first_slot), own = site_or_none(sites, stencil->slot, count);
  orr_site others[BLOCK_ATOMS / 32];
  ORR_UNROLLED (int k = 0; k < BLOCK_ATOMS / 32; k++)
    others[k] = site_or_none(sites, first_slot + 32 * k + orr_lane(), count);
  stencil->charge = own.charge;
  mesh_tile tile;
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    const uint32_t origin = orr_coarse(ticks_on(anchor, axis));
    const auto offset = [&](orr_site site) { return (int32_t)(orr_coarse(ticks_on(site, axis)) - origin); };
    const auto unwrapped = [&](int32_t from_origin) { return ((int64_t)1 << 32) + origin + from_origin; };
    int least = 0, most = 0;
    ORR_UNROLLED (int k = 0; k < BLOCK_ATOMS / 32; k++) {
      const int charged = others[k].charge != 0 ? offset(others[k]) : 0;
      least = orr_min_int(least, charged), most = orr_max_int(most, charged);
    }
    tile.low[axis] = (int)(unwrapped(orr_warp_min(least)) * mesh_size(axis) >> 32);
    tile.size[axis] =
        (int)(unwrapped(orr_warp_max(most)) * mesh_size(axis) >> 32) + ORR_DOUBLE - tile.low[axis] + SUPPORT;
    stencil->first[axis] = (int)(unwrapped(offset(own)) >> 32) * mesh_size(axis) +
                           mesh_first(ticks_on(own, axis), mesh_size(axis)) - tile.low[axis];
    stencil->phase[axis] = mesh_phase(ticks_on(own, axis), mesh_size(axis));
  }
  tile.row = tile.size[2] | 1;
  tile.plane = tile.row * tile.size[1] | 1;
  tile.fits = (int64_t)tile.plane * tile.size[0] <= TILE_POINTS;
  return tile;
}

/* Calls visit(index in the tile, index in the mesh) for the tile's points, shared out among the block. */
template <class Visit> ORR_FUNCTION void each_tile_point(const mesh_tile *tile, Visit visit) {
  const float per_row = 1.0F / (float)tile->size[2];
  ORR_ROLLED (int point = (int)threadIdx.x; point < tile->size[1] * tile->size[2]; point += MESH_THREADS) {
    const int y = (int)(((float)point + 0.5F) * per_row), z = point - y * tile->size[2];
    const int in_plane = mesh_index(0, tile->low[1] + y, tile->low[2] + z);
#pragma unroll 3
    for (int x = 0; x < tile->size[0]; x++)
      visit(x * tile->plane + y * tile->row + z, mesh_index(tile->low[0] + x, 0, 0) + in_plane);
  }
}

/* The x of this lane's nth plane; SUPPORT or more if it has none. */
ORR_FUNCTION int own_plane(int nth) {
  return nth * LANES + (int)threadIdx.x % LANES;
}

ORR_FUNCTION orr_real of_own_plane(const orr_real *by_x, int nth) {
  orr_real value = 0;
  ORR_UNROLLED (int x = nth * LANES; x < (nth + 1) * LANES && x < SUPPORT; x++)
    value = x == own_plane(nth) ? by_x[x] : value;
  return value;
}

/* Calls visit(index in the mesh, x, y, z) for this lane's points. It is the slow way, so it is kept small. */
template <class Visit>
ORR_FUNCTION void each_mesh_point(const mesh_tile *tile, const mesh_stencil *stencil, Visit visit) {
  ORR_ROLLED (int x = own_plane(0); x < SUPPORT; x += LANES)
    ORR_ROLLED (int y = 0; y < SUPPORT; y++)
      ORR_UNROLLED (int z = 0; z < SUPPORT; z++)
        visit(mesh_index(tile->low[0] + stencil->first[0] + x, tile->low[1] + stencil->first[1] + y,
                         tile->low[2] + stencil->first[2] + z),
              x, y, z);
}

ORR_FUNCTION orr_real pick(const orr_real *values, int index) {
  orr_real value = values[0];
  ORR_UNROLLED (int k = 1; k < SUPPORT; k++) value = k == index ? values[k] : value;
  return value;
}

ORR_FUNCTION int corner_in_tile(const mesh_tile *tile, const mesh_stencil *stencil, int nth) {
  return (stencil->first[0] + own_plane(nth)) * tile->plane + stencil->first[1] * tile->row + stencil->first[2];
}

/* a b, rounded to an integer by an addition that leaves it in the low bits; a conversion would be four times slower. */
ORR_FUNCTION orr_fixed rounded_product(orr_real a, orr_real b) {
#if ORR_DOUBLE
  return __double_as_longlong(fma(a, b, 0x1.8p52)) - __double_as_longlong(0x1.8p52);
#else
  return __float_as_int(fmaf(a, b, 0x1.8p23F)) - __float_as_int(0x1.8p23F);
#endif
}

ORR_KERNEL_OP(spread, MESH_SPREAD_FIELDS) {
  __shared__ ORR_ALIGNED(16) orr_fixed points[TILE_POINTS];
  ORR_UNROLLED (int k = 0; k < (int)(sizeof points / sizeof(int4)); k += MESH_THREADS)
    ((int4 *)points)[k + threadIdx.x] = make_int4(0, 0, 0, 0);
  mesh_stencil stencil;
  const mesh_tile tile = place_tile(args->sites, args->launch.count, &stencil);
  orr_real weight[3][MESH_MAX_SUPPORT];
  ORR_UNROLLED (int axis = 0; axis < 3; axis++)
    mesh_weights(&args->mesh_pieces, SUPPORT, args->mesh_degree, stencil.phase[axis], weight[axis]);
  const orr_real charge = stencil.charge * args->mesh_charge_scale;
  if (!tile.fits) {
    if (charge != 0)
      each_mesh_point(&tile, &stencil, [&](int point, int x, int y, int z) {
        orr_add_fixed(args->charge_mesh + point,
                      rounded_product(charge * pick(weight[0], x) * pick(weight[1], y), weight[2][z]));
      });
    return;
  }
  __syncthreads();
  ORR_UNROLLED (int nth = 0; nth < PLANES; nth++) {
    if (charge == 0 || own_plane(nth) >= SUPPORT) break;
    orr_fixed *corner = points + corner_in_tile(&tile, &stencil, nth);
    ORR_UNROLLED (int y = 0; y < SUPPORT; y++)
      ORR_UNROLLED (int z = 0; z < SUPPORT; z++)
        orr_add_fixed(corner + y * tile.row + z,
                      rounded_product(charge * of_own_plane(weight[0], nth) * weight[1][y], weight[2][z]));
  }
  __syncthreads();
  each_tile_point(&tile, [&](int local, int global) {
    if (points[local]) orr_add_fixed(args->charge_mesh + global, points[local]);
  });
}

/* Copies to shared memory without waiting, so that a thread has all of its copies in flight at once. */
ORR_FUNCTION void start_copy(orr_real *to, const orr_real *from) {
#if __CUDA_ARCH__ >= 800 && !ORR_TEST_GPU
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"((uint32_t)__cvta_generic_to_shared(to)), "l"(from),
               "n"(sizeof(orr_real))
               : "memory");
#else
  *to = *from;
#endif
}

ORR_FUNCTION void finish_copies(void) {
#if __CUDA_ARCH__ >= 800 && !ORR_TEST_GPU
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

ORR_KERNEL_OP(gather, MESH_GATHER_FIELDS) {
  __shared__ orr_real points[TILE_POINTS];
  const orr_triangle inverse = args->box->inverse;
  mesh_stencil stencil;
  const mesh_tile tile = place_tile(args->sites, args->launch.count, &stencil);
  if (tile.fits)
    each_tile_point(&tile, [&](int local, int global) { start_copy(points + local, args->potential_mesh + global); });
  orr_real weight[3][MESH_MAX_SUPPORT], slope[3][MESH_MAX_SUPPORT];
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    mesh_weights(&args->mesh_pieces, SUPPORT, args->mesh_degree, stencil.phase[axis], weight[axis]);
    mesh_slopes(&args->mesh_pieces, SUPPORT, args->mesh_degree, stencil.phase[axis], slope[axis]);
  }
  finish_copies();

  orr_vec gradient = {0, 0, 0};
  if (stencil.charge != 0 && !tile.fits)
    each_mesh_point(&tile, &stencil, [&](int point, int x, int y, int z) {
      const orr_real along_x = pick(weight[0], x), along_y = pick(weight[1], y);
      gradient =
          orr_plus_times(gradient, args->potential_mesh[point],
                         orr_vector(pick(slope[0], x) * along_y * weight[2][z],
                                    along_x * pick(slope[1], y) * weight[2][z], along_x * along_y * slope[2][z]));
    });
  ORR_UNROLLED (int nth = 0; nth < PLANES; nth++) {
    if (stencil.charge == 0 || !tile.fits || own_plane(nth) >= SUPPORT) break;
    const orr_real *corner = points + corner_in_tile(&tile, &stencil, nth);
    orr_real plane = 0, plane_by_y = 0, plane_by_z = 0;
    ORR_UNROLLED (int y = 0; y < SUPPORT; y++) {
      orr_real line = 0, line_by_z = 0;
      ORR_UNROLLED (int z = 0; z < SUPPORT; z++)
        line += corner[y * tile.row + z] * weight[2][z], line_by_z += corner[y * tile.row + z] * slope[2][z];
      plane += line * weight[1][y], plane_by_y += line * slope[1][y], plane_by_z += line_by_z * weight[1][y];
    }
    const orr_real along_x = of_own_plane(weight[0], nth);
    gradient =
        orr_plus(gradient, orr_vector(plane * of_own_plane(slope[0], nth), plane_by_y * along_x, plane_by_z * along_x));
  }
  ORR_UNROLLED (int distance = 1; distance < LANES; distance *= 2)
    gradient = orr_plus(gradient, orr_exchange(gradient, distance));
  if (stencil.charge != 0 && threadIdx.x % LANES == 0)
    orr_add_force(
        ORR_FORCES_OF(args), stencil.slot,
        mesh_force(inverse, mesh_size(0), mesh_size(1), mesh_size(2), args->mesh_weight * stencil.charge, gradient));
}

#endif
