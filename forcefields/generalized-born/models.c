/* models.c: parameters, to the digits that AMBER uses, from
 *   hct         Hawkins, Cramer and Truhlar, J. Phys. Chem. 100, 19824 (1996)
 *   obc1, obc2  Onufriev, Bashford and Case, Proteins 55, 383 (2004)
 *   gbn         Mongan, Simmerling, McCammon, Case and Onufriev, J. Chem. Theory Comput. 3, 156 (2007)
 *   gbn2        Nguyen, Roe and Simmerling, J. Chem. Theory Comput. 9, 2020 (2013); for nucleic acids, Nguyen, Perez,
 *               Bermeo and Simmerling, J. Chem. Theory Comput. 11, 3714 (2015) */
#include "models.h"

#include <stdio.h>
#include <string.h>

enum { HYDROGEN = 1, CARBON = 6, NITROGEN = 7, OXYGEN = 8, PHOSPHORUS = 15, SULFUR = 16, FITTED_ELEMENTS };

const born_model born_models[] = {
    [MODEL_HCT] = {"hct", 0.009, 0, {0, 0, 0, 0}},
    [MODEL_OBC1] = {"obc1", 0.009, 0, {0, 0.8, 0, 2.909125}},
    [MODEL_OBC2] = {"obc2", 0.009, 0, {0, 1, 0.8, 4.85}},
    [MODEL_GBN] = {"gbn", 0.009, 0.361825, {0.5, 1.09511284, 1.907992938, 2.50798245}},
    [MODEL_GBN2] = {"gbn2", 0.0195141, 0.826836, {0.5, 1, 0.8, 4.851}},
};

static const double gbn_screens[FITTED_ELEMENTS] = {
    [HYDROGEN] = 1.09085413633, [CARBON] = 0.48435382330,  [NITROGEN] = 0.700147318409,
    [OXYGEN] = 1.06557401132,   [SULFUR] = 0.602256336067,
};

static const atom_parameters gbn2_protein[FITTED_ELEMENTS] = {
    [HYDROGEN] = {1.425952, 0.788440, 0.798699, 0.437334}, [CARBON] = {1.058554, 0.733756, 0.506378, 0.205844},
    [NITROGEN] = {0.733599, 0.503364, 0.316828, 0.192915}, [OXYGEN] = {1.061039, 0.867814, 0.876635, 0.387882},
    [SULFUR] = {-0.703469, 0.867814, 0.876635, 0.387882},
};

static const atom_parameters gbn2_nucleic[FITTED_ELEMENTS] = {
    [HYDROGEN] = {1.696538, 0.537050, 0.362861, 0.116704},     [CARBON] = {1.268902, 0.331670, 0.196842, 0.093422},
    [NITROGEN] = {1.4259728, 0.686311, 0.463189, 0.138722},    [OXYGEN] = {0.1840098, 0.606344, 0.463006, 0.142262},
    [PHOSPHORUS] = {1.5450597, 0.418365, 0.290054, 0.1064245}, [SULFUR] = {0.05, 0.606344, 0.463006, 0.142262},
};

/* The residues that AMBER treats as nucleic acid. */
static bool is_nucleotide(orr_name residue) {
  static const char names[] =
      " A A3 A5 AN C C3 C5 CN G G3 G5 GN U U3 U5 UN DA DA3 DA5 DAN DC DC3 DC5 DCN DG DG3 DG5 DGN"
      " DT DT3 DT5 DTN 8OG AP DAP CP AF2 AF3 AF5 CF2 CF3 CF5 CFZ GF2 GF3 GF5 UF2 UF3 UF5 UFT"
      " OMC OMG MC3 MC5 MG3 MG5 SIC NAM NM5 CAP ";
  char word[sizeof residue.text + 2];
  snprintf(word, sizeof word, " %s ", residue.text);
  return strstr(names, word);
}

atom_parameters parameters_of_atom(model_choice model, const orr_system *system, const orr_column *screens, int atom) {
  const int element = system->element[atom] < FITTED_ELEMENTS ? system->element[atom] : 0;
  atom_parameters parameters = born_models[model].usual;
  if (model == MODEL_GBN2) {
    const atom_parameters *fitted = is_nucleotide(system->residue_name[atom]) ? gbn2_nucleic : gbn2_protein;
    return fitted[element].screen != 0 ? fitted[element] : parameters;
  }
  if (model != MODEL_GBN)
    parameters.screen = screens->values[atom];
  else if (gbn_screens[element] != 0)
    parameters.screen = gbn_screens[element];
  return parameters;
}
