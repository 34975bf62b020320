/* quotas.h: the processor time and memory that Linux's control groups, and so containers, allow this process.
 * `memberships` is QUOTA_MEMBERSHIPS and `mount` is QUOTA_MOUNT. A file that is missing or unreadable sets no limit. */
#ifndef CORE_RUN_QUOTAS_H
#define CORE_RUN_QUOTAS_H

#define QUOTA_MEMBERSHIPS "/proc/self/cgroup"
#define QUOTA_MOUNT "/sys/fs/cgroup"

/* The tightest quota in cores, rounded up, or `cores` if that is less. */
int cores_within_quota(int cores, const char *memberships, const char *mount);
double bytes_within_quota(double bytes, const char *memberships, const char *mount);

#endif
