#include "record/names/item_layout.h"

#include <stdlib.h>

/* The members of the elements of one array. */
typedef struct {
    const item_member *first, *end;
    uint64_t stride;
} element;

void item_layout_free(item_layout *layout) {
    free(layout->members.items);
    cs_words_free(&layout->strings);
}

phase_test phase_test_for(address_comb *comb, uint64_t address) {
    uint64_t product;
    /* The remainder is exact only while this fits. */
    if (comb->period &&
        __builtin_mul_overflow(comb->high - comb->low + 2 * comb->period, comb->period, &product)) {
        *comb = (address_comb){address, address + 1};
    }
    uint64_t reciprocal = comb->period ? UINT64_MAX / comb->period + 1 : 0;
    return (phase_test){reciprocal, comb->period ? comb->run * reciprocal - 1 : 0};
}

static element element_of(const item_member *array) {
    return (element){array + 1, array + 1 + array->inner_count, array->stride};
}

/* They stay in the order of their declarations. */
static void add_touched(touched_members *touched, const item_member *member) {
    size_t at = 0;
    while (at < touched->count && touched->members[at] < member) {
        at++;
    }
    if (touched->count < MOST_TOUCHED && (at == touched->count || touched->members[at] != member)) {
        for (size_t i = touched->count++; i > at; i--) {
            touched->members[i] = touched->members[i - 1];
        }
        touched->members[at] = member;
    }
}

/* The offsets are from the start of the array, and may be in several elements. */
static void collect(element each, uint64_t start, uint64_t end, touched_members *touched) {
    for (uint64_t base = start - start % each.stride; base < end; base += each.stride) {
        for (const item_member *at = each.first; at < each.end; at += 1 + at->inner_count) {
            uint64_t own = base + at->offset;
            uint64_t low = cs_max(start, own);
            uint64_t high = cs_min(end, own + at->bytes);
            if (low < high && at->stride) {
                collect(element_of(at), low - own, high - own, touched);
            } else if (low < high) {
                add_touched(touched, at);
            }
        }
    }
}

/* Narrows `same` to a run round the address, and to its like in the other elements. */
static void repeat_run(address_comb *same, uint64_t low, uint64_t high, uint64_t stride) {
    if (high - low == stride) {
        return;
    }
    if (low < same->low || same->high - same->low <= stride) {
        *same = (address_comb){cs_max(same->low, low), cs_min(same->high, high)};
    } else {
        *same =
            (address_comb){same->low + (low - same->low) % stride, same->high, stride, high - low};
    }
}

static void find_in_array(element each, uint64_t origin, uint64_t address, unsigned size,
                          touched_members *touched) {
    uint64_t base = address - (address - origin) % each.stride;
    uint64_t last = address + size - 1;
    uint64_t low = base;
    uint64_t high = base + each.stride - (size - 1);
    const item_member *array = NULL;
    size_t overlapped = 0;
    /* The answer changes where the access's last byte enters a member, or its first leaves one. */
    for (const item_member *at = each.first; at < each.end; at += 1 + at->inner_count) {
        uint64_t enters = base + at->offset - (size - 1);
        uint64_t leaves = base + at->offset + at->bytes;
        if (address < enters) {
            high = cs_min(high, enters);
        } else if (address >= leaves) {
            low = cs_max(low, leaves);
        } else {
            low = cs_max(low, enters);
            high = cs_min(high, leaves);
            array = at->stride ? at : array;
            overlapped++;
        }
    }
    uint64_t start = array ? base + array->offset : 0;
    if (array && overlapped == 1 && address >= start && last < start + array->bytes) {
        touched->same.low = cs_max(touched->same.low, cs_max(low, start));
        touched->same.high =
            cs_min(touched->same.high, cs_min(high, start + array->bytes - (size - 1)));
        find_in_array(element_of(array), start, address, size, touched);
        return;
    }
    collect(each, address - base, last + 1 - base, touched);
    bool is_alone = array || last >= base + each.stride;
    repeat_run(&touched->same, is_alone ? address : low, is_alone ? address + 1 : high,
               each.stride);
}

void find_members(const item_layout *layout, uint64_t origin, uint64_t address, unsigned size,
                  touched_members *touched) {
    if (address < origin) {
        touched->same.high = cs_min(touched->same.high, origin);
        return;
    }
    const item_member *first = layout->members.items;
    touched->same.low = cs_max(touched->same.low, origin);
    find_in_array((element){first, first + layout->members.count, layout->bytes}, origin, address,
                  size, touched);
    for (size_t i = 0; i < touched->count; i++) {
        touched->key = cs_hash_on(touched->key, (uint64_t)(touched->members[i] - first) + 1);
    }
}

cs_item_field field_of(const touched_members *touched, uint64_t variable_bytes, cs_string *name) {
    if (!touched->count) {
        return (cs_item_field){0};
    }
    cs_item_field whole = touched->members[0]->field;
    uint64_t end = 0;
    *name->text = '\0';
    for (size_t i = 0; i < touched->count; i++) {
        const cs_item_field *part = &touched->members[i]->field;
        cs_string_add(name, "%s%s", i ? "," : "", part->name);
        whole.type = strcmp(whole.type, part->type) == 0 ? whole.type : "";
        whole.offset = cs_min(whole.offset, part->offset);
        end = cs_max(end, part->offset + part->bytes);
    }
    whole.name = name->text;
    whole.bytes =
        (end < FLEXIBLE_BYTES ? end : cs_max(variable_bytes, whole.offset)) - whole.offset;
    return whole;
}
