/* Measured rates: their JSON and words, and what they change in a profile. */
#include "evaluator/hardware/hardware.h"

#include <math.h>

cJSON *rates_to_json(const Rates *rates) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "copy_gbs", rates->copy_gbs);
    cJSON_AddNumberToObject(json, "fp32_tflops", rates->fp32_tflops);
    cJSON_AddNumberToObject(json, "fp64_tflops", rates->fp64_tflops);
    cJSON_AddNumberToObject(json, "fp16_tflops", rates->fp16_tflops);
    return json;
}

static bool read_rate(const cJSON *json, const char *key, double *rate) {
    *rate = json_number(json, key, 0);
    return isfinite(*rate) && *rate > 0;
}

bool hardware_take_rates(Hardware *card, const cJSON *json) {
    Rates rates = {0};
    if (!read_rate(json, "copy_gbs", &rates.copy_gbs) || !read_rate(json, "fp32_tflops", &rates.fp32_tflops) ||
        !read_rate(json, "fp64_tflops", &rates.fp64_tflops) || !read_rate(json, "fp16_tflops", &rates.fp16_tflops))
        return false;
    card->rates = rates;
    card->dram_gbs = fmax(card->dram_gbs, rates.copy_gbs);
    card->fp32_tflops = fmax(card->fp32_tflops, rates.fp32_tflops);
    card->fp64_tflops = fmax(card->fp64_tflops, rates.fp64_tflops);
    card->fp16_tflops = fmax(card->fp16_tflops, rates.fp16_tflops);
    return true;
}

void rates_describe(const Rates *rates, Text *text) {
    text_printf(text, "a copy moves %.0f GB/s; TFLOP/s: fp32 %.4g, fp64 %.3g, fp16 by mma.sync %.4g", rates->copy_gbs,
                rates->fp32_tflops, rates->fp64_tflops, rates->fp16_tflops);
}
