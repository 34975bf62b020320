/* pdb.c: the Protein Data Bank's format. The numbers of atoms start again at 100000, and those of residues at 10000. */
#include "snapshot.h"

#include <orrery/elements.h>

enum { SERIAL_LIMIT = 100000, RESIDUE_LIMIT = 10000 };

static void write_cell(const snapshot *out) {
  const unit_cell cell = unit_cell_of(out->frame.box);
  fprintf(out->stream, "CRYST1%9.3f%9.3f%9.3f%7.2f%7.2f%7.2f P 1           1\n", cell.lengths[0], cell.lengths[1],
          cell.lengths[2], cell.degrees[0], cell.degrees[1], cell.degrees[2]);
}

/* A name starts in its second column, unless it fills all four or its element has two letters. */
static orr_status write_atom(snapshot *out, int n) {
  const orr_system *system = out->system;
  const int atom = out->atoms->atoms[n], element = system->element ? system->element[atom] : 0;
  const char *name = system->atom_name[atom].text, *residue_name = system->residue_name[atom].text;
  const char *symbol = element > 0 && element <= ORR_LAST_ELEMENT ? orr_element_of(element)->symbol : "";
  const char *segment = system->segment_name ? system->segment_name[atom].text : "";
  const int indent = strlen(name) < 4 && strlen(symbol) < 2, residue = orr_residue_number(system, atom);
  const bool is_chain = strlen(segment) == 1, is_short = strlen(residue_name) < 4;
  fprintf(out->stream, "ATOM  %5d %*s%-*.4s %3.4s%s%c%4d    ", (n + 1) % SERIAL_LIMIT, indent, "", 4 - indent, name,
          residue_name, is_short ? " " : "", is_chain ? *segment : ' ',
          residue % (residue < 0 ? RESIDUE_LIMIT / 10 : RESIDUE_LIMIT));
  ORR_TRY(write_vector(out, out->frame.position[n], ANGSTROMS_PER_NM, 8, 3));
  fprintf(out->stream, "  1.00  0.00      %-4.4s%2s\n", is_chain ? "" : segment, symbol);
  return ORR_OK;
}

/* tleap would bond one molecule to the next without a TER between them. */
orr_status write_pdb(snapshot *out) {
  const int32_t *molecule = orr->molecules(out->context)->of_atom, *residue = out->system->residue;
  const int32_t *atoms = out->atoms->atoms;
  fprintf(out->stream, "TITLE     Written by Orrery t= %.5f step= %lld\n", out->frame.time, (long long)out->frame.step);
  if (out->system->periodic) write_cell(out);
  for (int n = 0; n < out->atoms->count; n++) {
    if (n && molecule[atoms[n]] != molecule[atoms[n - 1]] && residue[atoms[n]] != residue[atoms[n - 1]])
      fputs("TER\n", out->stream);
    ORR_TRY(write_atom(out, n));
  }
  fputs("TER\nEND\n", out->stream);
  return ORR_OK;
}
