/* Spectral bands and the peak, by a 16-bit FFT in place.
 *
 * A window is cut into the fewest equal frames of at most 512 samples, and what is left over is unused. Each frame
 * loses its mean, is tapered by a Hann window, and is padded with zeros to a power of two, its `size`. */
#ifndef NMI_WINDOW_SPECTRUM_H
#define NMI_WINDOW_SPECTRUM_H

#include "nmi_platform.h"
#include "window_math.h"

#define NMI_WINDOW_BANDS 16U
#define NMI_WINDOW_TURN 512U /* steps of the cosine table in a full turn, and so the largest frame */

static inline uint16_t nmi_window_frames(uint16_t length) { return (uint16_t)((length - 1U) / NMI_WINDOW_TURN + 1U); }

static inline uint16_t nmi_window_frame_length(uint16_t length) { return length / nmi_window_frames(length); }

/* Samples in the frame's buffer: at least a bin for each band. */
static inline uint16_t nmi_window_frame_size(uint16_t length) {
    uint16_t size = 2 * NMI_WINDOW_BANDS;
    while (size < nmi_window_frame_length(length)) size = (uint16_t)(2 * size);
    return size;
}

/* 32767 cos(2 pi step / 512), for steps 0 to 257 */
static const int16_t nmi_window_cosines[258] NMI_FLASH = {
    32767, 32765, 32757, 32745, 32728, 32705, 32678, 32646, 32609, 32567, 32521, 32469, 32412, 32351,
    32285, 32213, 32137, 32057, 31971, 31880, 31785, 31685, 31580, 31470, 31356, 31237, 31113, 30985,
    30852, 30714, 30571, 30424, 30273, 30117, 29956, 29791, 29621, 29447, 29268, 29085, 28898, 28706,
    28510, 28310, 28105, 27896, 27683, 27466, 27245, 27019, 26790, 26556, 26319, 26077, 25832, 25582,
    25329, 25072, 24811, 24547, 24279, 24007, 23731, 23452, 23170, 22884, 22594, 22301, 22005, 21705,
    21403, 21096, 20787, 20475, 20159, 19841, 19519, 19195, 18868, 18537, 18204, 17869, 17530, 17189,
    16846, 16499, 16151, 15800, 15446, 15090, 14732, 14372, 14010, 13645, 13279, 12910, 12539, 12167,
    11793, 11417, 11039, 10659, 10278, 9896, 9512, 9126, 8739, 8351, 7962, 7571, 7179, 6786,
    6393, 5998, 5602, 5205, 4808, 4410, 4011, 3612, 3212, 2811, 2410, 2009, 1608, 1206,
    804, 402, 0, -402, -804, -1206, -1608, -2009, -2410, -2811, -3212, -3612, -4011, -4410,
    -4808, -5205, -5602, -5998, -6393, -6786, -7179, -7571, -7962, -8351, -8739, -9126, -9512, -9896,
    -10278, -10659, -11039, -11417, -11793, -12167, -12539, -12910, -13279, -13645, -14010, -14372, -14732, -15090,
    -15446, -15800, -16151, -16499, -16846, -17189, -17530, -17869, -18204, -18537, -18868, -19195, -19519, -19841,
    -20159, -20475, -20787, -21096, -21403, -21705, -22005, -22301, -22594, -22884, -23170, -23452, -23731, -24007,
    -24279, -24547, -24811, -25072, -25329, -25582, -25832, -26077, -26319, -26556, -26790, -27019, -27245, -27466,
    -27683, -27896, -28105, -28310, -28510, -28706, -28898, -29085, -29268, -29447, -29621, -29791, -29956, -30117,
    -30273, -30424, -30571, -30714, -30852, -30985, -31113, -31237, -31356, -31470, -31580, -31685, -31785, -31880,
    -31971, -32057, -32137, -32213, -32285, -32351, -32412, -32469, -32521, -32567, -32609, -32646, -32678, -32705,
    -32728, -32745, -32757, -32765, -32767, -32765,
};

#define NMI_WINDOW_COSINE(step) ((int16_t)NMI_READ_FLASH_16(&nmi_window_cosines[step]))

/* The Hann window, 0 to 32767, at a phase in steps with 16 fraction bits. It interpolates, to suit any length. */
static inline int16_t nmi_window_hann(uint32_t phase) {
    int16_t cosine = NMI_WINDOW_COSINE(phase >> 16);
    int16_t slope = (int16_t)(NMI_WINDOW_COSINE((phase >> 16) + 1) - cosine);
    return (int16_t)((32767 - (int32_t)cosine - ((int32_t)slope * (uint16_t)phase >> 16)) >> 1);
}

/* Takes out the mean, scales the frame to 14 bits, and tapers it. A sample is then multiplied by 2^(12 - result). */
static inline int nmi_window_taper(int16_t *frame, uint16_t length) {
    uint32_t phase_step = ((uint32_t)NMI_WINDOW_TURN << 16) / length;
    uint32_t phase = 0;
    int32_t sum = 0;
    int32_t mean;
    int low = frame[0];
    int high = frame[0];
    int shift = 0;
    const int16_t *sample = frame + length;
    do {
        sample--;
        sum += *sample;
        if (*sample < low) low = *sample;
        if (*sample > high) high = *sample;
    } while (sample != frame);
    mean = nmi_window_average(sum, length, 12);
    while ((((int32_t)high * 4096 - mean) | (mean - (int32_t)low * 4096)) >> shift >= 16384) shift++;

    /* The window is symmetric: sample length - at has the weight of sample at. */
    frame[0] = 0;
    for (int16_t *early = frame + 1, *late = frame + length - 1; early <= late; early++, late--) {
        int first = (int)(((int32_t)*early * 4096 - mean) >> shift);
        int second = (int)(((int32_t)*late * 4096 - mean) >> shift);
        int16_t weight;
        phase += phase_step;
        weight = nmi_window_hann(phase);
        *early = (int16_t)(((int32_t)first * weight + 16384) >> 15);
        *late = (int16_t)(((int32_t)second * weight + 16384) >> 15);
    }
    return shift;
}

/* Puts the complex numbers, each two values of the frame, in bit-reversed order. */
static inline void nmi_window_reorder(int16_t *frame, size_t size) {
    size_t reversed = 0;
    for (size_t at = 2; at < size; at += 2) {
        size_t bit = size;
        do {
            bit >>= 1;
            reversed ^= bit;
        } while (!(reversed & bit));
        if (at < reversed) {
            int16_t *first = frame + at;
            int16_t *second = frame + reversed;
            int16_t real = first[0];
            int16_t imaginary = first[1];
            first[0] = second[0];
            first[1] = second[1];
            second[0] = real;
            second[1] = imaginary;
        }
    }
}

/* Multiplies the complex numbers at `at`, `at + stride` and so on by e^(-2 pi i step / 512), for a step up to 384. */
static inline void nmi_window_rotate(int16_t *frame, size_t size, size_t at, size_t stride, size_t step) {
    int cosine = NMI_WINDOW_COSINE(step < 256 ? step : 512 - step);
    int sine = NMI_WINDOW_COSINE(step < 128 ? 128 - step : step - 128);
    do {
        int16_t *z = frame + at;
        int real = z[0];
        int imaginary = z[1];
        z[0] = (int16_t)(((int32_t)real * cosine + (int32_t)imaginary * sine + 16384) >> 15);
        z[1] = (int16_t)(((int32_t)imaginary * cosine - (int32_t)real * sine + 16384) >> 15);
        at += stride;
    } while (at < size);
}

/* A radix-4 butterfly, divided by 4, on the complex numbers that are `span` values apart from `a` on. */
static inline void nmi_window_butterfly(int16_t *a, size_t span) {
    int16_t *b = a + span;
    int16_t *c = b + span;
    int16_t *d = c + span;
    int32_t turned_real = (int32_t)c[1] - d[1];
    int32_t turned_imaginary = (int32_t)d[0] - c[0];
    int32_t first = (int32_t)a[0] + 2; /* which rounds the division */
    int32_t second = b[0];
    int32_t rest = (int32_t)c[0] + d[0];
    a[0] = (int16_t)((first + second + rest) >> 2);
    c[0] = (int16_t)((first + second - rest) >> 2);
    b[0] = (int16_t)((first - second + turned_real) >> 2);
    d[0] = (int16_t)((first - second - turned_real) >> 2);
    first = (int32_t)a[1] + 2;
    second = b[1];
    rest = (int32_t)c[1] + d[1];
    a[1] = (int16_t)((first + second + rest) >> 2);
    c[1] = (int16_t)((first + second - rest) >> 2);
    b[1] = (int16_t)((first - second + turned_imaginary) >> 2);
    d[1] = (int16_t)((first - second - turned_imaginary) >> 2);
}

/* The FFT of size / 2 complex numbers, divided by their count, so that no magnitude grows. */
static inline void nmi_window_fft(int16_t *frame, size_t size) {
    size_t span = 2;
    size_t angle_step = NMI_WINDOW_TURN / 4;
    nmi_window_reorder(frame, size);
    /* A count that is no power of 4 takes one radix-2 stage first. */
    if (size == 64 || size == 256) {
        for (int16_t *z = frame; z != frame + size; z += 4) {
            int real = z[0] + 1;
            int imaginary = z[1] + 1;
            z[0] = (int16_t)((real + z[2]) >> 1);
            z[1] = (int16_t)((imaginary + z[3]) >> 1);
            z[2] = (int16_t)((real - z[2]) >> 1);
            z[3] = (int16_t)((imaginary - z[3]) >> 1);
        }
        span *= 2;
        angle_step /= 2;
    }
    for (; span < size; span *= 4) {
        /* In bit-reversed order, a butterfly's second number turns by twice the angle, and its third by once. */
        for (size_t at = 2, angle = angle_step; at < span; at += 2, angle += angle_step) {
            nmi_window_rotate(frame, size, at + span, 4 * span, 2 * angle);
            nmi_window_rotate(frame, size, at + 2 * span, 4 * span, angle);
            nmi_window_rotate(frame, size, at + 3 * span, 4 * span, 3 * angle);
        }
        for (int16_t *block = frame; block != frame + size; block += 4 * span)
            for (int16_t *a = block; a != block + span; a += 2) nmi_window_butterfly(a, span);
        angle_step /= 4;
    }
}

/* That FFT took even samples as real parts and odd ones as imaginary. This turns it into bins 1 to size / 2 of the real
 * signal. The last takes the place of bin 0. */
static inline void nmi_window_unpack(int16_t *frame, size_t size) {
    size_t angle = 0;
    frame[0] = (int16_t)(frame[0] - frame[1]);
    frame[1] = 0;
    for (int16_t *own = frame + 2, *mirror = frame + size - 2; own <= mirror; own += 2, mirror -= 2) {
        int16_t odd_real = (int16_t)(own[1] + mirror[1]);
        int16_t odd_imaginary = (int16_t)(mirror[0] - own[0]);
        int32_t even_real = (int32_t)own[0] + mirror[0];
        int32_t even_imaginary = (int32_t)own[1] - mirror[1];
        int32_t real, imaginary;
        int16_t cosine, sine;
        angle += NMI_WINDOW_TURN / size;
        cosine = NMI_WINDOW_COSINE(angle);
        sine = NMI_WINDOW_COSINE(128 - angle);
        real = ((int32_t)odd_real * cosine + (int32_t)odd_imaginary * sine) >> 15;
        imaginary = ((int32_t)odd_imaginary * cosine - (int32_t)odd_real * sine) >> 15;
        own[0] = (int16_t)((even_real + real + 1) >> 1);
        own[1] = (int16_t)((even_imaginary + imaginary + 1) >> 1);
        mirror[0] = (int16_t)((even_real - real) >> 1);
        mirror[1] = (int16_t)((imaginary - even_imaginary + 1) >> 1);
    }
}

/* Replaces the frame's `length` samples with their spectrum. Returns its gain: the logarithm of what turns a bin's
 * power into a share of the samples' variance. */
static inline int32_t nmi_window_transform(int16_t *frame, uint16_t length, uint16_t size) {
    int32_t shift = nmi_window_taper(frame, length);
    for (size_t at = length; at < size; at++) frame[at] = 0;
    nmi_window_fft(frame, size);
    nmi_window_unpack(frame, size);
    /* By Parseval's theorem, and as the Hann window keeps 3/8 of the power, the factor is 4 size / (3 length). */
    return (2 * shift - 22) * NMI_WINDOW_LOG_ONE + nmi_window_log2(size) - nmi_window_log2(3 * (int32_t)length);
}

/* The power in bin 1 to size / 2. The powers of all bins add up to less than 2^28. */
static inline int32_t nmi_window_power(const int16_t *frame, size_t size, size_t bin) {
    const int16_t *value = frame + (2 * bin & (size - 1));
    return (int32_t)value[0] * value[0] + (int32_t)value[1] * value[1];
}

/* Adds the frame's level in band 0 to 15: log2 of the band's RMS amplitude, and at least -5. */
static inline void nmi_window_add_band(int32_t *levels, const int16_t *frame, size_t size, int32_t gain, size_t band) {
    size_t width = size / (2 * NMI_WINDOW_BANDS);
    int32_t power = 0;
    int32_t level;
    for (size_t bin = (band + 1) * width; bin > band * width; bin--) power += nmi_window_power(frame, size, bin);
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
static inline void nmi_window_add_tone(nmi_window_tone *tone, const int16_t *frame, size_t size, int32_t gain) {
    int32_t most = 0;
    int32_t strength, below, above, position;
    size_t best = 0;
    for (size_t bin = 1; bin <= size / 2; bin++) {
        int32_t power = nmi_window_power(frame, size, bin);
        if (power > most) {
            most = power;
            best = bin;
        }
    }
    strength = nmi_window_log2(most) + gain + 32 * NMI_WINDOW_LOG_ONE;
    if (best == 0 || strength <= tone->strength) return;
    /* The centre of the power in three bins places the tone between them. */
    below = best > 1 ? nmi_window_power(frame, size, best - 1) : 0;
    above = best < size / 2 ? nmi_window_power(frame, size, best + 1) : below;
    position = (int32_t)best * 256 + (above - below) / (((below + most + above) >> 8) + 1);
    tone->strength = strength;
    tone->frequency = position * 1000 / (int32_t)size;
}

/* The strongest frequency, in cycles for each 1,000 samples; 0 for a constant channel. */
static inline int32_t nmi_window_peak(const nmi_window_tone *tone) { return tone->frequency; }

#endif
