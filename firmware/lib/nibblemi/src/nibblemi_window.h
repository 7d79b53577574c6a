/* Features of windows of int16 samples, and small classifiers for them, in integers.
 *
 * A feature has two parts: an accumulator, which takes each sample as it comes, and a function that reads the
 * accumulator when the window is full. An accumulator that is all zero is empty. Only the spectrum needs a buffer.
 *
 * Every feature is an int32_t with 8 fraction bits. Nothing overflows for any samples, in windows of 1 to
 * NMI_WINDOW_MAX_LENGTH. Right shifts of negative numbers must be arithmetic, as they are in GCC, Clang, IAR and MSVC.
 *
 * The functions are static inline, so a program holds only those that it calls, and `nibblemi train` can paste them
 * into a model's header. None multiplies or divides 64-bit numbers, for which some toolchains have no helpers. */
#ifndef NIBBLEMI_WINDOW_H
#define NIBBLEMI_WINDOW_H

#include "model_classifiers.h"
#include "window_shape.h"
#include "window_spectrum.h"
#include "window_statistics.h"

#endif
