/* rst7.c: AMBER's text restart: two vectors to a line. */
#include "../../formats/amber.h"
#include "snapshot.h"

enum { WIDTH = 12, DECIMALS = 7 };

static orr_status write_vectors(snapshot *out, const double (*vectors)[3], int count, double scale) {
  for (int n = 0; n < count; n++) {
    ORR_TRY(write_vector(out, vectors[n], scale, WIDTH, DECIMALS));
    if (n % 2 || n + 1 == count) fputc('\n', out->stream);
  }
  return ORR_OK;
}

orr_status write_rst7(snapshot *out) {
  const orr_frame *frame = &out->frame;
  const int count = out->atoms->count;
  fprintf(out->stream, "Written by Orrery at step %lld\n%5d%15.7E\n", (long long)frame->step, count, frame->time);
  ORR_TRY(write_vectors(out, frame->position, count, ANGSTROMS_PER_NM));
  if (frame->velocity) ORR_TRY(write_vectors(out, frame->velocity, count, 1 / AMBER_VELOCITY_UNIT));
  if (!out->system->periodic) return ORR_OK;
  const unit_cell cell = unit_cell_of(frame->box);
  ORR_TRY(write_vector(out, cell.lengths, 1, WIDTH, DECIMALS));
  return write_vectors(out, &cell.degrees, 1, 1);
}
