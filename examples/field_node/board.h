/* What node.c needs of a board. desktop.c is one that runs on a computer. */
#ifndef BOARD_H
#define BOARD_H

#include <nibblemi.h>

#define NO_LABEL (-1)

/* Waits for the next sample of every sensor. `label` is its class if someone has said so, and else NO_LABEL.
 * Returns false to stop the node. */
bool board_sample(int16_t *samples, int *label);

/* Two slots that outlast the power, such as two sectors of flash. `context` points to an unsigned: 0 or 1.
 * A write at offset 0 erases its slot first. */
nmi_reader board_read_slot;
nmi_writer board_write_slot;

/* Called after each ranking. Only the picks' sensors are needed for a sample that has no label. */
void board_ranked(nmi_state *job);

void board_predicted(const nmi_prediction *prediction);

#endif
