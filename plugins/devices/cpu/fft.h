/* fft.h: 3D transforms as two passes of independent tasks, so that their bits do not depend on the thread count. */
#ifndef CPU_FFT_H
#define CPU_FFT_H

#include <orrery/device.h>

/* The plans for one size and direction; they form a list. */
typedef struct cpu_fft cpu_fft;

/* Adds plans for `fft` to the list unless it has them. False on failure. */
bool fft_prepare(cpu_fft **list, const orr_fft *fft, bool is_double);
void fft_destroy(cpu_fft *list);

int fft_pass_count(const orr_fft *fft);
int fft_task_count(const orr_fft *fft, int pass);
void fft_run_task(const cpu_fft *list, const orr_fft *fft, int pass, int task);

#endif
