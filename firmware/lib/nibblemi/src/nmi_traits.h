/* The criteria and the layouts, a row each. Their numbers travel on the wire and in saved state. */
#ifndef NMI_TRAITS_H
#define NMI_TRAITS_H

enum {
    NMI_PAIRED = 1,      /* scores a feature against the earlier picks, and so needs pair tables */
    NMI_BY_CLASS = 2,    /* its pair tables have the class as a third dimension */
    NMI_ONLY_FALLS = 4,  /* a further pick can only lower a score */
    NMI_CHANCE_LAST = 8, /* cannot see features that matter only together, so may put those that fail alone last */
    NMI_ONE_PASS = 16    /* of a layout: it sees each row once */
};

/* Name, number and traits. The formulas are in criteria.c. */
#define NMI_CRITERIA(ROW)                                           \
    ROW(NMI_MIM, 0, NMI_ONLY_FALLS | NMI_CHANCE_LAST)               \
    ROW(NMI_MRMR, 1, NMI_PAIRED | NMI_ONLY_FALLS | NMI_CHANCE_LAST) \
    ROW(NMI_MIQ, 2, NMI_PAIRED | NMI_ONLY_FALLS | NMI_CHANCE_LAST)  \
    ROW(NMI_JMI, 3, NMI_PAIRED | NMI_BY_CLASS)                      \
    ROW(NMI_CMIM, 4, NMI_PAIRED | NMI_BY_CLASS | NMI_ONLY_FALLS)

/* Name, number, and the nmi_layout_code that its file defines. */
#define NMI_LAYOUTS(ROW)                         \
    ROW(NMI_LAYOUT_PAIRS, 0, nmi_pairs_code)     \
    ROW(NMI_LAYOUT_REPLAY, 1, nmi_replay_code)   \
    ROW(NMI_LAYOUT_SAMPLE, 2, nmi_sample_code)   \
    ROW(NMI_LAYOUT_COMPACT, 3, nmi_compact_code)

#define NMI_ENUMERATOR(name, number, ...) name = number,
typedef enum { NMI_CRITERIA(NMI_ENUMERATOR) } nmi_criterion;
typedef enum { NMI_LAYOUTS(NMI_ENUMERATOR) } nmi_layout;

#endif
