/* The kernels' functions, for the module to list. */
#ifndef FUNCTIONS_H
#define FUNCTIONS_H

#include "binding.h"

extern PyMethodDef binning_functions[], store_functions[];

#endif
