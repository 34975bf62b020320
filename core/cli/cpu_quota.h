/* cpu_quota.h: the processor time that Linux's control groups, and so containers, allow this process. */
#ifndef CLI_CPU_QUOTA_H
#define CLI_CPU_QUOTA_H

/* The tightest quota in cores, rounded up, or `cores` if that is less. `memberships` is /proc/self/cgroup and `mount`
 * is /sys/fs/cgroup. A file that is missing or unreadable sets no limit. */
int cores_within_quota(int cores, const char *memberships, const char *mount);

#endif
