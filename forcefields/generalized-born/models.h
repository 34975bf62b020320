/* models.h: the published parameters of each model. */
#ifndef BORN_MODELS_H
#define BORN_MODELS_H

#include <orrery/system.h>

typedef enum { MODEL_NONE, MODEL_HCT, MODEL_OBC1, MODEL_OBC2, MODEL_GBN, MODEL_GBN2 } model_choice;
#define MODEL_CHOICES "none | hct | obc1 | obc2 | gbn | gbn2"

typedef struct {
  double screen;             /* the scaled radius over the offset one */
  double alpha, beta, gamma; /* of tanh(alpha psi - beta psi^2 + gamma psi^3) */
} atom_parameters;

typedef struct {
  const char *name;
  double offset;     /* nm */
  double neck_scale; /* 0 for a model with no necks, which takes its screening factors from the topology */
  atom_parameters usual;
} born_model;

extern const born_model born_models[];

/* `screens` is the topology's column. */
atom_parameters parameters_of_atom(model_choice model, const orr_system *system, const orr_column *screens, int atom);

#endif
