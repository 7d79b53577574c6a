/* The body of an instruction_set. The file that includes it first defines TARGET, LANES, the type `vector`, and:
 *
 *   load, store, zero, splat (a word in every lane)
 *   both (a & b), either (a | b), without (a & ~b), differ (a ^ b), shift_left and shift_right (in each 64-bit lane)
 *   add_common(sum, a, b)         adds the number of bits set in both, in a form of its own
 *   lane_counts(sum)              that form as a count in each 64-bit lane
 *   total(v)                      the sum of the lanes
 *   gather_bit(codes, b)          bit b of 64 codes
 *   spread(planes, word, codes)   64 codes from their planes */

#include "code_loops.h"
#include "pair_loops.h"
#include "panel_loops.h"
#include "plane_loops.h"

#define INSTRUCTION_SET(name, cell_cost, slot_cost) \
    {name, LANES, cell_cost, slot_cost, pack, pack_square, cell_numbers, count_pairs, fill_panel, count_slots, \
     code_doubles, code_bytes, make_keys, widen_ranges, byte_range}
