/* gro.c: GROMACS's coordinates. The numbers of atoms and residues start again at 100000. */
#include "snapshot.h"

enum { WIDTH = 8, NUMBER_LIMIT = 100000 };

static void write_box(const snapshot *out) {
  const double(*box)[3] = out->frame.box;
  const double numbers[9] = {box[0][0], box[1][1], box[2][2], 0, 0, box[1][0], 0, box[2][0], box[2][1]};
  const bool is_skewed = orr_cell_is_skewed(box);
  for (int k = 0; k < (is_skewed ? 9 : 3); k++) fprintf(out->stream, " %9.5f", numbers[k]);
  fputc('\n', out->stream);
}

orr_status write_gro(snapshot *out) {
  const orr_frame *frame = &out->frame;
  const orr_system *system = out->system;
  fprintf(out->stream, "Written by Orrery t= %.5f step= %lld\n%5d\n", frame->time, (long long)frame->step,
          out->atoms->count);
  for (int n = 0; n < out->atoms->count; n++) {
    const int atom = out->atoms->atoms[n], residue = orr_residue_number(system, atom);
    fprintf(out->stream, "%5d%-5.5s%5.5s%5d", residue % (residue < 0 ? NUMBER_LIMIT / 10 : NUMBER_LIMIT),
            system->residue_name[atom].text, system->atom_name[atom].text, (n + 1) % NUMBER_LIMIT);
    ORR_TRY(write_vector(out, frame->position[n], 1, WIDTH, 3));
    if (frame->velocity) ORR_TRY(write_vector(out, frame->velocity[n], 1, WIDTH, 4));
    fputc('\n', out->stream);
  }
  write_box(out);
  return ORR_OK;
}
