/* The formulas of the criteria. No switch has a default, so the compiler names each place that a new one needs. */
#include "nmi_selection.h"

static uint64_t sum_of(const nmi_feature *feature)
{
    return (uint64_t)feature->sum_high << 32 | feature->sum_low;
}

static uint32_t mean_term(const nmi_feature *feature, unsigned picks)
{
    if (NMI_SHORT_CUTS && !feature->sum_high) return feature->sum_low / picks;
    return (uint32_t)nmi_divide(sum_of(feature), picks);
}

uint32_t nmi_pair_term(const nmi_state *state, const nmi_logs *logs, const nmi_counts *counts, bool pick_first)
{
    const unsigned w = pick_first ? NMI_A : NMI_B, xw = NMI_A | NMI_B;
    const unsigned all = NMI_H(xw | NMI_Y);

    switch ((nmi_criterion)state->criterion) {
    case NMI_MIM:
    case NMI_MRMR:
    case NMI_MIQ: break;
    case NMI_JMI: /* I(XW;Y) */
        return nmi_information(logs, counts, NMI_H(xw) | NMI_H(NMI_Y), all);
    case NMI_CMIM: /* I(X;Y|W) */
        return nmi_information(logs, counts, NMI_H(xw) | NMI_H(w | NMI_Y), NMI_H(w) | all);
    }
    return nmi_mutual_information(logs, counts); /* I(X;W) */
}

void nmi_fold_term(const nmi_state *state, nmi_feature *feature, uint32_t term)
{
    switch ((nmi_criterion)state->criterion) {
    case NMI_MIM:
    case NMI_MRMR:
    case NMI_MIQ:
    case NMI_JMI: /* the sum of the terms */
        feature->sum_low += term;
        if (feature->sum_low < term) feature->sum_high++;
        break;
    case NMI_CMIM: /* the most that a term falls short of the relevance */
        if (term < feature->relevance - feature->sum_low) feature->sum_low = feature->relevance - term;
        break;
    }
}

/* Relevance over redundancy, with 0.0001 added to that, or the least that the format holds. */
static int64_t quotient(const nmi_state *state, uint32_t relevance, uint32_t redundancy)
{
    const uint32_t one = (uint32_t)1 << nmi_fraction_bits(state);
    const uint32_t offset = one < 5000 ? 1 : (one + 5000) / 10000;
    /* Only a log table that holds no logarithms can make the divisor wrap to 0. */
    const uint32_t divisor = redundancy + offset ? redundancy + offset : 1;
    return (int64_t)nmi_divide((uint64_t)relevance * one, divisor);
}

int64_t nmi_score(const nmi_state *state, const nmi_feature *feature, unsigned picks)
{
    switch (picks ? (nmi_criterion)state->criterion : NMI_MIM) {
    case NMI_MIM: break;
    case NMI_MRMR: return (int64_t)feature->relevance - mean_term(feature, picks);
    case NMI_MIQ: return quotient(state, feature->relevance, mean_term(feature, picks));
    case NMI_JMI: return (int64_t)sum_of(feature);
    case NMI_CMIM: return feature->relevance - feature->sum_low;
    }
    return feature->relevance;
}

static uint32_t mean_relevance(const nmi_state *state, unsigned picks)
{
    uint64_t sum = 0;
    for (unsigned at = 0; at < picks; at++)
        sum += NMI_FEATURE(state, NMI_PART(uint16_t, state, NMI_PICKS)[at])->relevance;
    return (uint32_t)nmi_divide(sum, picks);
}

uint32_t nmi_redundancy(const nmi_state *state, const nmi_feature *feature, unsigned picks)
{
    switch ((nmi_criterion)state->criterion) {
    case NMI_MIM:
    case NMI_MRMR:
    case NMI_MIQ: break;
    case NMI_JMI: /* I(X;Y) less the mean of I(X;Y|W), which is I(XW;Y) - I(W;Y) */
        return feature->relevance + mean_relevance(state, picks) - mean_term(feature, picks);
    case NMI_CMIM: return feature->sum_low;
    }
    return mean_term(feature, picks);
}
