/* stir_cpu.h: `kick_and_stir` on a CPU, which draws the noise of a batch of atoms in a loop that vectorises. */
#include <orrery/kernel/batch_cpu.h>
#include <orrery/kernel/group_loop.h>

typedef struct {
  orr_atom *atom[ORR_BATCH];
  int id[ORR_BATCH], count;
} stir_batch;

/* A short batch draws in every lane too, so that an atom's bits do not depend on where it falls. */
static void stir_atoms(const stir_args *args, stir_batch *batch) {
  orr_batch noise;
  for (int lane = 0; lane < ORR_BATCH; lane++) orr_batch_set(&noise, lane, noise_of(args, batch->id[lane]));
  for (int lane = 0; lane < batch->count; lane++) stir_atom(args, batch->atom[lane], orr_batch_get(&noise, lane));
  batch->count = 0;
}

ORR_BLOCK_OP_ON(kick_and_stir, stir, STIR_FIELDS) {
  stir_batch batch = {.count = 0};
  for (orr_group *group = groups; group < groups + count; group++)
    for (orr_atom *atom = group->atom; atom < group->atom + group->size; atom++) {
      batch.atom[batch.count] = atom, batch.id[batch.count] = ORR_ID_OF(args, atom->index);
      if (++batch.count == ORR_BATCH) stir_atoms(args, &batch);
    }
  if (batch.count) stir_atoms(args, &batch);
}
