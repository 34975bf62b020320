/* kernels.h: the device's side of the lists, which watches how far the atoms have moved. */
#include <orrery/kernel/plain_lists.h>

ORR_PLAIN_LIST_OPERATIONS
