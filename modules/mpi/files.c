/* files.c: all ranks write their parts of one file, through MPI-IO. */
#include "files.h"
#include "pieces.h"

#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Open MPI's own MPI-IO makes further files or a named semaphore at each opening, which a killed run leaves behind, and
 * in version 4 it crashes on a long path. */
__attribute__((constructor)) static void prefer_romio(void) {
  setenv("OMPI_MCA_io_ompio_priority", "1", 0);
}

/* The fault of the lowest rank that has one. */
static const char *agree_on(const char *fault) {
  static char agreed[MPI_MAX_ERROR_STRING + 32];
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int lowest = fault ? rank : size;
  MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (lowest == size) return NULL;
  if (lowest == rank) snprintf(agreed, sizeof agreed, "%s (on rank %d)", fault, rank);
  MPI_Bcast(agreed, sizeof agreed, MPI_CHAR, lowest, MPI_COMM_WORLD);
  return agreed;
}

/* The system's cause says more than MPI's, so clear errno before the call. */
static const char *fault_of(int code) {
  static char text[MPI_MAX_ERROR_STRING];
  int length;
  if (code == MPI_SUCCESS) return NULL;
  if (errno) return strerror(errno);
  MPI_Error_string(code, text, &length);
  return text;
}

/* -1 if it cannot be written. */
static int64_t size_of(const char *path) {
  const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
  struct stat status;
  const bool is_known = descriptor >= 0 && fstat(descriptor, &status) == 0;
  return descriptor >= 0 && close(descriptor) == 0 && is_known ? status.st_size : -1;
}

/* MPI_File_open may hang if it fails on only some ranks. */
static const char *check_is_shared(const char *path) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int64_t size = rank == 0 ? size_of(path) : 0;
  const char *fault = size < 0 ? strerror(errno) : NULL;
  MPI_Bcast(&size, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
  if (rank > 0 && size_of(path) != size) fault = "the folder must be one that all ranks share and may write to";
  return agree_on(fault);
}

/* A write that is cut short reports no error, but the next does. */
static const char *write_part(MPI_File file, const orr_file_part *part) {
  for (size_t done = 0; done < part->bytes;) {
    MPI_Status status;
    int written = 0;
    errno = 0;
    const int code = MPI_File_write_at(file, part->offset + (MPI_Offset)done, (const char *)part->data + done,
                                       piece_at(done, part->bytes), MPI_BYTE, &status);
    if (code != MPI_SUCCESS) return fault_of(code);
    MPI_Get_count(&status, MPI_BYTE, &written);
    if (written <= 0) return fault_of(MPI_ERR_IO);
    done += (size_t)written;
  }
  return NULL;
}

/* ROMIO takes what comes before a colon for a kind of file system, so such a path needs another name. */
static const char *open_file(const char *path, MPI_File *file) {
  const int descriptor = strchr(path, ':') ? open(path, O_PATH | O_CLOEXEC) : -1;
  char alias[32];
  snprintf(alias, sizeof alias, "/proc/self/fd/%d", descriptor);
  errno = 0;
  const char *fault =
      fault_of(MPI_File_open(MPI_COMM_WORLD, descriptor < 0 ? path : alias, MPI_MODE_WRONLY, MPI_INFO_NULL, file));
  if (descriptor >= 0) close(descriptor);
  return agree_on(fault);
}

/* MPI_File_sync may pass over what was written before the file was last opened. */
static const char *sync_file(const char *path) {
  const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
  const char *fault = descriptor < 0 || fsync(descriptor) != 0 ? strerror(errno) : NULL;
  if (descriptor >= 0) close(descriptor);
  return fault;
}

const char *write_file(const char *path, const orr_file_part *parts, int count, bool syncs) {
  const char *fault = check_is_shared(path);
  if (fault) return fault;
  MPI_File file;
  fault = open_file(path, &file);
  if (fault) return fault;
  for (int k = 0; k < count && !fault; k++) fault = write_part(file, parts + k);
  errno = 0;
  const int closed = MPI_File_close(&file);
  return agree_on(fault ?: fault_of(closed) ?: syncs ? sync_file(path) : NULL);
}
