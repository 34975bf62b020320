/* kernels.h: the operations of the cluster list. Sorting and searching make a wide list now and then; pruning makes the
 * list that the pair loop reads from it, whenever the watch on displacements asks. */
#include <orrery/kernel.h>
#include <orrery/kernel/group_loop.h>
#include <orrery/kernel/pair_list.h>
#include <orrery/kernel/warp.h>

#include "shared.h"

#include "watch.h"

#include "axes.h"

#include "sort.h"

#include "search.h"

/* Each defines the kernel operations `search` and `prune`, whose units are clusters. */
#if ORR_GPU
#include "search_gpu.h"
#else
#include "search_cpu.h"
#endif
