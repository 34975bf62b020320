/* mesh_gpu.h: spreading and gathering on a GPU. A thread takes a slot. A block's atoms lie close together, so it works
 * on a tile of the mesh in shared memory; if they do not, it works on the mesh itself. */
#include <orrery/kernel/warp.h>

#ifdef ORR_CONSTANT_mesh_support

#ifndef TUNE_TILE
#define TUNE_TILE 3072
#endif
enum { TILE_POINTS = TUNE_TILE };

/* A charge's first point on each axis, unwrapped so as to lie near the block's other charges. */
typedef struct {
  int first[3];
  orr_real phase[3];
} mesh_stencil;

typedef struct {
  int low[3], size[3]; /* low is in [0, mesh size) */
  int row, plane;      /* strides; odd, to spread a warp over the banks */
  bool fits;
} mesh_tile;

/* All threads of the block call it. If the tile fits, the stencil is made relative to it. */
template <class Args> ORR_FUNCTION mesh_tile place_tile(const Args *args, orr_site site, mesh_stencil *stencil) {
  __shared__ int extremes[32][6];
  const int size[3] = {args->mesh_x, args->mesh_y, args->mesh_z}, warps = (int)blockDim.x / 32;
  const orr_site anchor = orr_load(args->sites + blockIdx.x * blockDim.x);
  const orr_unsigned ticks[3] = {site.x, site.y, site.z}, anchor_ticks[3] = {anchor.x, anchor.y, anchor.z};
  int unwrapped[3];
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    stencil->first[axis] = mesh_first(ticks[axis], size[axis]);
    stencil->phase[axis] = mesh_phase(ticks[axis], size[axis]);
    const int turns =
        (int)(ticks[axis] < anchor_ticks[axis]) - (int)((orr_fixed)(ticks[axis] - anchor_ticks[axis]) < 0);
    unwrapped[axis] = stencil->first[axis] + turns * size[axis];
    const int low = orr_warp_min(site.charge != 0 ? unwrapped[axis] : 1 << 20);
    const int high = orr_warp_max(site.charge != 0 ? unwrapped[axis] : -(1 << 20));
    if (orr_lane() == 0) extremes[threadIdx.x / 32][axis] = low, extremes[threadIdx.x / 32][3 + axis] = high;
  }
  __syncthreads();
  mesh_tile tile;
  int low[3];
  tile.fits = true;
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    low[axis] = orr_warp_min(extremes[orr_lane() % warps][axis]);
    tile.size[axis] = orr_warp_max(extremes[orr_lane() % warps][3 + axis]) - low[axis] + args->mesh_support;
    tile.low[axis] = low[axis] < 0 ? low[axis] + size[axis] : mesh_wrap(low[axis], size[axis]);
    tile.fits &= tile.size[axis] > 0 && tile.size[axis] <= orr_min_int(size[axis], 64);
  }
  tile.row = tile.size[2] | 1;
  tile.plane = tile.fits ? tile.row * tile.size[1] | 1 : 0;
  tile.fits &= tile.plane * tile.size[0] <= TILE_POINTS;
  ORR_UNROLLED (int axis = 0; axis < 3; axis++)
    if (tile.fits) stencil->first[axis] = unwrapped[axis] - low[axis];
  return tile;
}

/* Calls visit(index in the tile, index in the mesh) for the tile's points, shared out among the block. */
template <class Args, class Visit>
ORR_FUNCTION void each_tile_point(const Args *args, const mesh_tile *tile, Visit visit) {
  const float per_row = 1.0F / (float)tile->size[2];
  for (int point = (int)threadIdx.x; point < tile->size[1] * tile->size[2]; point += (int)blockDim.x) {
    const int y = (int)(((float)point + 0.5F) * per_row), z = point - y * tile->size[2];
    const int in_plane =
        mesh_wrap(tile->low[1] + y, args->mesh_y) * args->mesh_z + mesh_wrap(tile->low[2] + z, args->mesh_z);
#pragma unroll 4
    for (int x = 0; x < tile->size[0]; x++)
      visit(x * tile->plane + y * tile->row + z,
            mesh_wrap(tile->low[0] + x, args->mesh_x) * args->mesh_y * args->mesh_z + in_plane);
  }
}

template <bool in_tile, class Args>
ORR_FUNCTION int stencil_point(const Args *args, const mesh_tile *tile, const mesh_stencil *stencil, int x, int y,
                               int z) {
  x += stencil->first[0], y += stencil->first[1], z += stencil->first[2];
  if (in_tile) return x * tile->plane + y * tile->row + z;
  return (mesh_wrap(x, args->mesh_x) * args->mesh_y + mesh_wrap(y, args->mesh_y)) * args->mesh_z +
         mesh_wrap(z, args->mesh_z);
}

template <class Args> ORR_FUNCTION orr_site own_site(const Args *args) {
  const int slot = (int)(blockIdx.x * blockDim.x + threadIdx.x);
  const orr_site none = {0, 0, 0, 0};
  return slot < args->launch.count ? orr_load(args->sites + slot) : none;
}

/* a b, rounded to an integer by an addition that leaves it in the low bits; a conversion would be four times slower. */
ORR_FUNCTION orr_fixed rounded_product(orr_real a, orr_real b) {
#if ORR_DOUBLE
  return __double_as_longlong(fma(a, b, 0x1.8p52)) - __double_as_longlong(0x1.8p52);
#else
  return __float_as_int(fmaf(a, b, 0x1.8p23F)) - __float_as_int(0x1.8p23F);
#endif
}

ORR_ARGUMENTS(spread, MESH_SPREAD_FIELDS)

template <bool in_tile>
ORR_FUNCTION void spread_charge(const spread_args *args, const mesh_tile *tile, const mesh_stencil *stencil,
                                orr_real charge, orr_fixed *points) {
  constexpr int support = ORR_CONSTANT_mesh_support;
  orr_real weight[3][MESH_MAX_SUPPORT];
  ORR_UNROLLED (int axis = 0; axis < 3; axis++)
    mesh_weights(&args->mesh_pieces, support, args->mesh_degree, stencil->phase[axis], weight[axis]);
  ORR_UNROLLED (int x = 0; x < support; x++)
    ORR_UNROLLED (int y = 0; y < support; y++) {
      const orr_real line = charge * args->mesh_charge_scale * weight[0][x] * weight[1][y];
      ORR_UNROLLED (int z = 0; z < support; z++)
        orr_add_fixed(points + stencil_point<in_tile>(args, tile, stencil, x, y, z),
                      rounded_product(line, weight[2][z]));
    }
}

ORR_KERNEL_OP_ON(spread, spread, MESH_SPREAD_FIELDS) {
  __shared__ orr_fixed points[TILE_POINTS];
  const orr_site site = own_site(args);
  for (int point = (int)threadIdx.x; point < TILE_POINTS; point += (int)blockDim.x) points[point] = 0;
  mesh_stencil stencil;
  const mesh_tile tile = place_tile(args, site, &stencil);
  if (!tile.fits) {
    if (site.charge != 0) spread_charge<false>(args, &tile, &stencil, site.charge, args->charge_mesh);
    return;
  }
  if (site.charge != 0) spread_charge<true>(args, &tile, &stencil, site.charge, points);
  __syncthreads();
  each_tile_point(args, &tile, [&](int local, int global) {
    if (points[local]) orr_add_fixed(args->charge_mesh + global, points[local]);
  });
}

ORR_ARGUMENTS(gather, MESH_GATHER_FIELDS)

template <bool in_tile>
ORR_FUNCTION orr_vec gather_gradient(const gather_args *args, const mesh_tile *tile, const mesh_stencil *stencil,
                                     const orr_real *points) {
  constexpr int support = ORR_CONSTANT_mesh_support;
  orr_real weight[3][MESH_MAX_SUPPORT], slope[3][MESH_MAX_SUPPORT];
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    mesh_weights(&args->mesh_pieces, support, args->mesh_degree, stencil->phase[axis], weight[axis]);
    mesh_slopes(&args->mesh_pieces, support, args->mesh_degree, stencil->phase[axis], slope[axis]);
  }
  orr_vec gradient = {0, 0, 0};
  ORR_UNROLLED (int x = 0; x < support; x++) {
    orr_real plane = 0, plane_by_y = 0, plane_by_z = 0;
    ORR_UNROLLED (int y = 0; y < support; y++) {
      orr_real line = 0, line_by_z = 0;
      ORR_UNROLLED (int z = 0; z < support; z++) {
        const orr_real potential = points[stencil_point<in_tile>(args, tile, stencil, x, y, z)];
        line += potential * weight[2][z], line_by_z += potential * slope[2][z];
      }
      plane += line * weight[1][y], plane_by_y += line * slope[1][y], plane_by_z += line_by_z * weight[1][y];
    }
    gradient.x += plane * slope[0][x], gradient.y += plane_by_y * weight[0][x], gradient.z += plane_by_z * weight[0][x];
  }
  return gradient;
}

ORR_KERNEL_OP_ON(gather, gather, MESH_GATHER_FIELDS) {
  __shared__ orr_real points[TILE_POINTS];
  const orr_site site = own_site(args);
  const orr_triangle inverse = args->box->inverse;
  mesh_stencil stencil;
  const mesh_tile tile = place_tile(args, site, &stencil);
  if (tile.fits) {
    each_tile_point(args, &tile,
                    [&](int local, int global) { points[local] = orr_load(args->potential_mesh + global); });
    __syncthreads();
  }
  if (site.charge == 0) return;
  const orr_vec gradient = tile.fits ? gather_gradient<true>(args, &tile, &stencil, points)
                                     : gather_gradient<false>(args, &tile, &stencil, args->potential_mesh);
  orr_add_force(ORR_FORCES_OF(args), (int)(blockIdx.x * blockDim.x + threadIdx.x),
                mesh_force(inverse, args->mesh_x, args->mesh_y, args->mesh_z, site.charge, gradient));
}

#endif
