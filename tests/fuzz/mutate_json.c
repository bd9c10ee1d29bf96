/* Changes a JSON input as a tree, since most changes to its bytes only break its syntax. */
#include "common/json.h"
#include "common/random.h"
#include "tests/fuzz/target.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

static const char EDGE_VALUES[] = "[0, 1, -1, 2, -2, 3, 8, 64, 0.5, 2147483647, -2147483648, 68719476736, 9e15, -9e15, "
                                  "9223372036854775807, -9223372036854775808, 1e300, null, true, false, \"\", [], {}]";

typedef struct {
    cJSON *parent, *item;
} Place;

typedef LIST(Place) Places;

static void collect(cJSON *parent, Places *places) {
    for (cJSON *item = parent->child; item; item = item->next) {
        LIST_APPEND(*places, (Place){parent, item});
        collect(item, places);
    }
}

static cJSON *make_value(const Places *places, Random *random) {
    if (random_below(random, 2)) return cJSON_Duplicate(places->items[random_below(random, places->count)].item, true);
    cJSON *edges = cJSON_Parse(EDGE_VALUES);
    cJSON *value = cJSON_DetachItemFromArray(edges, (int)random_below(random, (size_t)cJSON_GetArraySize(edges)));
    cJSON_Delete(edges);
    return value;
}

/* Deletes an item, lengthens its array, or replaces it. */
static void change(const Places *places, Random *random) {
    Place place = places->items[random_below(random, places->count)];
    size_t action = random_below(random, 6);
    if (action == 0) {
        cJSON_Delete(cJSON_DetachItemViaPointer(place.parent, place.item));
    } else if (cJSON_IsObject(place.parent)) {
        cJSON_AddItemToObject(place.parent, place.item->string, make_value(places, random));
        cJSON_Delete(cJSON_DetachItemViaPointer(place.parent, place.item));
    } else if (action == 1) {
        cJSON_AddItemToArray(place.parent, make_value(places, random));
    } else {
        cJSON_ReplaceItemViaPointer(place.parent, place.item, make_value(places, random));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Random random = {seed};
    cJSON *json = random_below(&random, 4) ? cJSON_ParseWithLength((const char *)data, size) : NULL;
    Places places = {0};
    if (json) collect(json, &places);
    if (places.count) change(&places, &random);
    char *text = places.count ? cJSON_PrintUnformatted(json) : NULL;
    bool fits = text && strlen(text) < capacity;
    if (fits) size = (size_t)snprintf((char *)data, capacity, "%s", text);
    free(text);
    free(places.items);
    cJSON_Delete(json);
    return fits ? size : LLVMFuzzerMutate(data, size, capacity);
}
