/* Iterative proportional fitting, or raking: a sample's table is scaled until its margins are those of all the rows. */
#ifndef NMI_RAKING_H
#define NMI_RAKING_H

#include "nmi_class_counts.h"

/* NMI_COPY holds the sample's table of two features by class. Scales each class to the features' class tables, and
 * then adds the classes unless the criterion wants them apart. */
void nmi_rake(nmi_state *state, const unsigned features[2], nmi_counts *counts);

#endif
