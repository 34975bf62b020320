/* pieces.h: MPI counts in ints, so longer messages and writes go in pieces. */
#ifndef MPI_PIECES_H
#define MPI_PIECES_H

#include <stddef.h>

enum { PIECE = 1 << 30 };

static inline int piece_at(size_t done, size_t count) {
  return count - done < PIECE ? (int)(count - done) : PIECE;
}

#endif
