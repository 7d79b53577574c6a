/* Spectral bands and the peak, by a 16-bit FFT in place.
 *
 * A window is cut into the fewest equal frames of at most 512 samples, and what is left over is unused. Each frame
 * loses its mean, is tapered by a Hann window, and is padded with zeros to a power of two, its `size`. */
#ifndef NMI_WINDOW_SPECTRUM_H
#define NMI_WINDOW_SPECTRUM_H

#include "nmi_platform.h"
#include "window_math.h"

#define NMI_WINDOW_BANDS 16U
#define NMI_WINDOW_TURN 512U /* steps of the sine table in a full turn, and so the largest frame */

static inline uint16_t nmi_window_frames(uint16_t length) { return (uint16_t)((length - 1U) / NMI_WINDOW_TURN + 1U); }

static inline uint16_t nmi_window_frame_length(uint16_t length) { return length / nmi_window_frames(length); }

/* Samples in the frame's buffer: at least a bin for each band. */
static inline uint16_t nmi_window_frame_size(uint16_t length) {
    uint16_t size = 2 * NMI_WINDOW_BANDS;
    while (size < nmi_window_frame_length(length)) size = (uint16_t)(2 * size);
    return size;
}

/* 32767 sin(2 pi step / 512) */
static inline int16_t nmi_window_sine(uint16_t step) {
    static const uint16_t quarter_turn[129] NMI_FLASH = {
        0, 402, 804, 1206, 1608, 2009, 2410, 2811, 3212, 3612, 4011, 4410, 4808, 5205, 5602,
        5998, 6393, 6786, 7179, 7571, 7962, 8351, 8739, 9126, 9512, 9896, 10278, 10659, 11039, 11417,
        11793, 12167, 12539, 12910, 13279, 13645, 14010, 14372, 14732, 15090, 15446, 15800, 16151, 16499, 16846,
        17189, 17530, 17869, 18204, 18537, 18868, 19195, 19519, 19841, 20159, 20475, 20787, 21096, 21403, 21705,
        22005, 22301, 22594, 22884, 23170, 23452, 23731, 24007, 24279, 24547, 24811, 25072, 25329, 25582, 25832,
        26077, 26319, 26556, 26790, 27019, 27245, 27466, 27683, 27896, 28105, 28310, 28510, 28706, 28898, 29085,
        29268, 29447, 29621, 29791, 29956, 30117, 30273, 30424, 30571, 30714, 30852, 30985, 31113, 31237, 31356,
        31470, 31580, 31685, 31785, 31880, 31971, 32057, 32137, 32213, 32285, 32351, 32412, 32469, 32521, 32567,
        32609, 32646, 32678, 32705, 32728, 32745, 32757, 32765, 32767,
    };
    uint16_t within_half = step & 255U;
    int16_t sine = (int16_t)NMI_READ_FLASH_16(&quarter_turn[within_half > 128 ? 256 - within_half : within_half]);
    return (int16_t)(step & 256U ? -sine : sine);
}

static inline int16_t nmi_window_cosine(uint16_t step) { return nmi_window_sine((uint16_t)(step + 128U)); }

/* The Hann window, 0 to 32767, at a phase in steps with 16 fraction bits. It interpolates, to suit any length. */
static inline int16_t nmi_window_hann(uint32_t phase) {
    int16_t cosine = nmi_window_cosine((uint16_t)(phase >> 16));
    int16_t slope = (int16_t)(nmi_window_cosine((uint16_t)((phase >> 16) + 1)) - cosine);
    return (int16_t)((32767 - (int32_t)cosine - ((int32_t)slope * (uint16_t)phase >> 16)) >> 1);
}

/* Takes out the mean, scales the frame to 14 bits, and tapers it. A sample is then multiplied by 2^(12 - result). */
static inline uint8_t nmi_window_taper(int16_t *frame, uint16_t length) {
    uint32_t phase_step = ((uint32_t)NMI_WINDOW_TURN << 16) / length;
    uint32_t phase = 0;
    int32_t sum = 0;
    int32_t mean;
    int16_t low = frame[0];
    int16_t high = frame[0];
    uint8_t shift = 0;
    for (uint16_t at = 0; at < length; at++) {
        sum += frame[at];
        if (frame[at] < low) low = frame[at];
        if (frame[at] > high) high = frame[at];
    }
    mean = nmi_window_average(sum, length, 12);
    while ((((int32_t)high * 4096 - mean) | (mean - (int32_t)low * 4096)) >> shift >= 16384) shift++;

    /* The window is symmetric: sample length - at has the weight of sample at. */
    frame[0] = 0;
    for (int16_t *early = frame + 1, *late = frame + length - 1; early <= late; early++, late--) {
        int16_t first = (int16_t)(((int32_t)*early * 4096 - mean) >> shift);
        int16_t second = (int16_t)(((int32_t)*late * 4096 - mean) >> shift);
        int16_t weight;
        phase += phase_step;
        weight = nmi_window_hann(phase);
        *early = (int16_t)(((int32_t)first * weight + 16384) >> 15);
        *late = (int16_t)(((int32_t)second * weight + 16384) >> 15);
    }
    return shift;
}

/* Puts the complex numbers, each two values of the frame, in bit-reversed order. */
static inline void nmi_window_reorder(int16_t *frame, uint16_t size) {
    uint16_t reversed = 0;
    for (uint16_t at = 2; at < size; at = (uint16_t)(at + 2)) {
        uint16_t bit = size >> 1;
        for (; reversed & bit; bit >>= 1) reversed ^= bit;
        reversed |= bit;
        if (at < reversed) {
            int16_t real = frame[at];
            int16_t imaginary = frame[at + 1];
            frame[at] = frame[reversed];
            frame[at + 1] = frame[reversed + 1];
            frame[reversed] = real;
            frame[reversed + 1] = imaginary;
        }
    }
}

/* A radix-2 FFT of size / 2 complex numbers. Each stage halves its results, so no magnitude grows. */
static inline void nmi_window_fft(int16_t *frame, uint16_t size) {
    uint16_t angle_step = NMI_WINDOW_TURN / 2;
    nmi_window_reorder(frame, size);
    for (size_t span = 2; span < size; span *= 2) {
        for (size_t first = 0; first < span; first += 2) {
            int16_t cosine = nmi_window_cosine((uint16_t)(first / 2 * angle_step));
            int16_t sine = nmi_window_sine((uint16_t)(first / 2 * angle_step));
            for (size_t at = first; at < size; at += 2 * span) {
                int16_t *top = frame + at;
                int16_t *bottom = top + span;
                int32_t real = (int32_t)bottom[0] * cosine + (int32_t)bottom[1] * sine;
                int32_t imaginary = (int32_t)bottom[1] * cosine - (int32_t)bottom[0] * sine;
                /* The top number at the same scale, with a half for rounding. */
                int32_t top_real = ((int32_t)top[0] + 1) * 32768;
                int32_t top_imaginary = ((int32_t)top[1] + 1) * 32768;
                top[0] = (int16_t)((top_real + real) >> 16);
                top[1] = (int16_t)((top_imaginary + imaginary) >> 16);
                bottom[0] = (int16_t)((top_real - real) >> 16);
                bottom[1] = (int16_t)((top_imaginary - imaginary) >> 16);
            }
        }
        angle_step /= 2;
    }
}

/* Replaces the frame's `length` samples with their spectrum. Returns its gain: the logarithm of what turns a bin's
 * power into a share of the samples' variance. */
static inline int32_t nmi_window_transform(int16_t *frame, uint16_t length, uint16_t size) {
    int32_t shift = nmi_window_taper(frame, length);
    for (uint16_t at = length; at < size; at++) frame[at] = 0;
    nmi_window_fft(frame, size);
    /* By Parseval's theorem, and as the Hann window keeps 3/8 of the power, the factor is size / (3 length). */
    return (2 * shift - 24) * NMI_WINDOW_LOG_ONE + nmi_window_log2(size) - nmi_window_log2(3 * (int32_t)length);
}

/* The power in bin 0 to size / 2 of the real signal, which joins the transforms of its even and odd samples.
 * The powers of all bins add up to less than 2^30. */
static inline int32_t nmi_window_power(const int16_t *frame, uint16_t size, uint16_t bin) {
    const int16_t *own = frame + ((2U * bin) & (size - 1U));
    const int16_t *mirror = frame + ((size - 2U * bin) & (size - 1U));
    uint16_t angle = (uint16_t)(NMI_WINDOW_TURN / size * bin);
    int16_t cosine = nmi_window_cosine(angle);
    int16_t sine = nmi_window_sine(angle);
    int16_t odd_real = (int16_t)(own[1] + mirror[1]);
    int16_t odd_imaginary = (int16_t)(mirror[0] - own[0]);
    int32_t real = ((int32_t)odd_real * cosine + (int32_t)odd_imaginary * sine + 16384) >> 15;
    int32_t imaginary = ((int32_t)odd_imaginary * cosine - (int32_t)odd_real * sine + 16384) >> 15;
    real += own[0] + mirror[0];
    imaginary += own[1] - mirror[1];
    return real * real + imaginary * imaginary;
}

/* Adds the frame's level in band 0 to 15: log2 of the band's RMS amplitude, and at least -5. */
static inline void nmi_window_add_band(int32_t *levels, const int16_t *frame, uint16_t size, int32_t gain,
                                       uint8_t band) {
    uint16_t width = size / (2 * NMI_WINDOW_BANDS);
    int32_t power = 0;
    int32_t level;
    for (uint16_t bin = 1; bin <= width; bin++) power += nmi_window_power(frame, size, (uint16_t)(band * width + bin));
    level = nmi_window_level((nmi_window_log2(power) + gain) / 2);
    *levels += level < -5 * 256 ? -5 * 256 : level;
}

/* The mean of the frames' levels. */
static inline int32_t nmi_window_band(int32_t levels, uint16_t frames) { return levels / (int32_t)frames; }

typedef struct {
    int32_t strength;  /* the logarithm of its power, plus a constant that keeps it above zero */
    int32_t frequency; /* as a feature */
} nmi_window_tone;

/* Keeps the frame's strongest bin, unless an earlier frame had a stronger one. */
static inline void nmi_window_add_tone(nmi_window_tone *tone, const int16_t *frame, uint16_t size, int32_t gain) {
    int32_t most = 0;
    int32_t strength, below, above, position;
    uint16_t best = 0;
    for (uint16_t bin = 1; bin <= size / 2; bin++) {
        int32_t power = nmi_window_power(frame, size, bin);
        if (power > most) {
            most = power;
            best = bin;
        }
    }
    strength = nmi_window_log2(most) + gain + 32 * NMI_WINDOW_LOG_ONE;
    if (best == 0 || strength <= tone->strength) return;
    /* The centre of the power in three bins places the tone between them. */
    below = nmi_window_power(frame, size, (uint16_t)(best - 1));
    above = best < size / 2 ? nmi_window_power(frame, size, (uint16_t)(best + 1)) : below;
    position = (int32_t)best * 256 + (above - below) / (((below + most + above) >> 8) + 1);
    tone->strength = strength;
    tone->frequency = position * 1000 / (int32_t)size;
}

/* The strongest frequency, in cycles for each 1,000 samples; 0 for a constant channel. */
static inline int32_t nmi_window_peak(const nmi_window_tone *tone) { return tone->frequency; }

#endif
