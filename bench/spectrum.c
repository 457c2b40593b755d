/* Filters a signal with KISS FFT, there and back. Usage: spectrum ROUNDS SIZE... */
#include <kiss_fft.h>

#include <stdio.h>
#include <stdlib.h>

static double filter(int size, long rounds)
{
    kiss_fft_cfg forwards = kiss_fft_alloc(size, 0, NULL, NULL), backwards = kiss_fft_alloc(size, 1, NULL, NULL);
    kiss_fft_cpx *signal = calloc(2 * (size_t)size, sizeof *signal), *spectrum = signal + size;
    for (int i = 0; i < size; i++)
        signal[i].r = (float)(i * 7919 % 101);
    for (; rounds > 0; rounds--) {
        kiss_fft(forwards, signal, spectrum);
        for (int i = 0; i < size; i++) {
            const float gain = i < size / 4 || i > size - size / 4 ? 1 / (float)size : 0;
            spectrum[i] = (kiss_fft_cpx){spectrum[i].r * gain, spectrum[i].i * gain};
        }
        kiss_fft(backwards, spectrum, signal);
    }
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += signal[i].r;
    free(signal);
    kiss_fft_free(forwards);
    kiss_fft_free(backwards);
    return sum / size;
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++)
        printf("%.0f\n", filter((int)strtol(argv[i], NULL, 10), strtol(argv[1], NULL, 10)));
    return 0;
}
