/* The built-in profiles, one JSON file each in profiles/, and how a real card is matched to them. */
#include "common/embedded.h"
#include "common/json.h"
#include "evaluator/hardware/hardware.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

extern const EmbeddedFile HARDWARE_PROFILES[];

static Hardware profile_from_json(const cJSON *json) {
    Hardware hardware = {
        .major = (int)json_number(json, "major", 0),
        .minor = (int)json_number(json, "minor", 0),
        .sms = (int)json_number(json, "sms", 0),
        .clock_mhz = json_number(json, "clock_mhz", 0),
        .memory_bytes = json_number(json, "memory_gib", 0) * 0x1p30,
        .dram_gbs = json_number(json, "dram_gbs", 0),
        .l2_bytes = json_number(json, "l2_mib", 0) * 0x1p20,
        .shared_per_sm = (int)json_number(json, "shared_per_sm_kib", 0) * 1024,
        .shared_per_block_optin = (int)json_number(json, "shared_per_block_optin_kib", 0) * 1024,
        .max_threads_per_sm = (int)json_number(json, "max_threads_per_sm", 0),
        .max_blocks_per_sm = (int)json_number(json, "max_blocks_per_sm", 0),
        .fp32_tflops = json_number(json, "fp32_tflops", 0),
        .fp64_tflops = json_number(json, "fp64_tflops", 0),
        .tf32_tflops = json_number(json, "tf32_tflops", 0),
        .fp16_tflops = json_number(json, "fp16_tflops", 0),
        .fp8_tflops = json_number(json, "fp8_tflops", 0),
    };
    snprintf(hardware.name, sizeof hardware.name, "%s", json_string(json, "name", ""));
    return hardware;
}

bool hardware_at(size_t index, Hardware *hardware) {
    for (size_t i = 0; i <= index; i++)
        if (!HARDWARE_PROFILES[i].name) return false;
    cJSON *json = cJSON_Parse(HARDWARE_PROFILES[index].text);
    *hardware = profile_from_json(json);
    cJSON_Delete(json);
    return true;
}

bool hardware_find(const char *name, Hardware *hardware, Error *error) {
    Hardware profile;
    for (size_t i = 0; hardware_at(i, &profile); i++) {
        if (strcasecmp(profile.name, name) != 0) continue;
        *hardware = profile;
        return true;
    }
    Text names = {0};
    for (size_t i = 0; hardware_at(i, &profile); i++) text_printf(&names, "%s%s", i ? ", " : "", profile.name);
    error_write(error, "there is no GPU profile named \"%.64s\"; choose one of %s", name, text_string(&names));
    text_free(&names);
    return false;
}

static bool in_word(char character) { return isalnum((unsigned char)character); }

/* Whether `name` spells one or more whole words at `words`, spaces and case aside. */
static bool spells_words(const char *name, const char *words) {
    for (; *name; name++) {
        if (*name == ' ') continue;
        while (*words == ' ') words++;
        if (tolower((unsigned char)*name) != tolower((unsigned char)*words)) return false;
        words++;
    }
    return !in_word(*words);
}

bool hardware_is_model(const Hardware *card, const char *name) {
    for (const char *at = card->name; *at; at++) {
        bool starts_word = in_word(*at) && (at == card->name || !in_word(at[-1]));
        if (starts_word && spells_words(name, at)) return true;
    }
    return false;
}

static double sm_megacycles(const Hardware *hardware) { return hardware->sms * hardware->clock_mhz; }

/* The card's own model is best, then the nearest compute capability. Among equals the fastest tensor cores win, since
 * a floor worked out from too low a peak could be beaten. */
static double likeness(const Hardware *card, const Hardware *profile) {
    int distance = 10 * abs(card->major - profile->major) + abs(card->minor - profile->minor);
    if (distance == 0 && hardware_is_model(card, profile->name)) return INFINITY;
    double tensor_rate = profile->fp16_tflops / sm_megacycles(profile); /* far below 1 */
    return tensor_rate - distance;
}

void hardware_derive_peaks(Hardware *card) {
    Hardware best = {0}, profile;
    for (size_t i = 0; hardware_at(i, &profile); i++)
        if (i == 0 || likeness(card, &profile) > likeness(card, &best)) best = profile;
    if (card->clock_mhz <= 0) card->clock_mhz = best.clock_mhz;
    if (card->dram_gbs <= 0) card->dram_gbs = best.dram_gbs;
    double scale = sm_megacycles(card) / sm_megacycles(&best);
    card->fp32_tflops = best.fp32_tflops * scale;
    card->fp64_tflops = best.fp64_tflops * scale;
    card->tf32_tflops = best.tf32_tflops * scale;
    card->fp16_tflops = best.fp16_tflops * scale;
    card->fp8_tflops = best.fp8_tflops * scale;
}
